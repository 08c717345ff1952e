import type { ClientView, PolicyField } from '@genkan/core';
import type { SiteLevel } from '../../kit.js';
import type { Catalogue, Message } from './translate.js';

export const COMMON = {
  stop: ['Stop all agents', '停止所有智能体', '停止所有代理程式'],
  on: ['On', '开', '開'],
  off: ['Off', '关', '關'],
  none: ['None', '无', '無'],
  accept: ['Accept', '接受', '接受'],
  save: ['Save', '保存', '儲存'],
  remove: ['Remove', '移除', '移除'],
  cancel: ['Cancel', '取消', '取消'],
  failed: ['That did not go through', '操作未完成', '操作未完成'],
  noPermission: [
    'The browser did not grant access to the site. Nothing was changed.',
    '浏览器未授予该网站的访问权限，未做任何更改。',
    '瀏覽器未授予該網站的存取權，未做任何變更。',
  ],
  noPresence: [
    'Your passkey did not confirm this, so nothing was approved.',
    '通行密钥未能确认，因此没有批准任何操作。',
    '密碼金鑰未能確認，因此沒有核准任何操作。',
  ],
  extent: [
    'Characters: {characters}. Lines: {lines}. Scroll to read it all.',
    '共 {characters} 个字符，{lines} 行。请滚动阅读全部内容。',
    '共 {characters} 個字元，{lines} 行。請捲動閱讀全部內容。',
  ],
  release: ['Let agents work again after a stop', '停止后允许智能体恢复工作', '停止後允許代理程式恢復運作'],
} as const satisfies Catalogue;

export const GRADES: Catalogue<ClientView['grade']> = {
  signer: ['Known by its signer', '按签名者识别', '依簽署者識別'],
  hash: ['Known by its exact file', '按文件哈希识别', '依檔案雜湊識別'],
  path: ['Known by its path', '按路径识别', '依路徑識別'],
  script: ['Script, partly self-reported', '脚本，部分信息为自报', '指令碼，部分資訊為自行回報'],
  token: ['Token only, not measured', '仅凭令牌，未经核验', '僅憑權杖，未經查驗'],
};

export const LEVELS: Catalogue<SiteLevel> = {
  read: ['Read only', '只读', '唯讀'],
  ask: ['Ask first', '先询问', '先詢問'],
  act: ['Trusted', '信任', '信任'],
};

export const FIELDS: Record<PolicyField, Message> = {
  cdpMode: ['Real input through the debugger', '通过调试器发送真实输入', '透過偵錯工具傳送真實輸入'],
  pageEval: ['Run code in pages', '在页面中运行代码', '在頁面中執行程式碼'],
  fileUpload: ['Upload files', '上传文件', '上傳檔案'],
  uploadRoots: ['Folders to upload from', '可上传的文件夹', '可上傳的資料夾'],
  allowAllSites: ['Use any site without asking', '无需询问即可访问任何网站', '不需詢問即可存取任何網站'],
  trustedSites: ['Trusted sites', '受信任的网站', '信任的網站'],
  disabledTools: ['Disabled tools', '已停用的工具', '已停用的工具'],
  confirmHighRiskClick: ['Ask before clicks and keys', '点击和按键前询问', '點擊和按鍵前詢問'],
  confirmTabClose: ['Ask before closing a tab', '关闭标签页前询问', '關閉分頁前詢問'],
  confirmPageEval: ['Ask before running code', '运行代码前询问', '執行程式碼前詢問'],
  presenceConfirm: ['Need a passkey for code and uploads', '运行代码和上传需通行密钥', '執行程式碼和上傳需密碼金鑰'],
  evalMask: ['Mask secrets in the results of code', '遮盖代码结果中的机密', '遮蔽程式碼結果中的機密'],
  confirmGraceMs: ['How long “Allow on this tab” lasts', '“在此标签页允许”的时长', '「在此分頁允許」的時間長度'],
  confirmTimeoutMs: ['How long a prompt waits', '提示的等待时长', '提示的等待時間'],
};
