import type { HealthCheck } from '@genkan/core';
import type { Catalogue } from './translate.js';

export const KILL = {
  title: ['Kill switch', '紧急停止', '緊急停止'],
  about: [
    'Stops every agent at once, in every paired browser, and stays on after a restart.',
    '立即停止所有已配对浏览器中的全部智能体，重启后依然有效。',
    '立即停止所有已配對瀏覽器中的全部代理程式，重新啟動後依然有效。',
  ],
} as const satisfies Catalogue;

export const PASSKEYS = {
  title: ['Passkeys', '通行密钥', '密碼金鑰'],
  about: [
    'A passkey proves that it is you, and not a program, who gives agents more power.',
    '通行密钥用于证明扩大智能体权限的是你本人，而不是某个程序。',
    '密碼金鑰用來證明擴大代理程式權限的是你本人，而不是某個程式。',
  ],
  empty: ['This browser has no passkey yet.', '此浏览器还没有通行密钥。', '此瀏覽器還沒有密碼金鑰。'],
  enroll: ['Add a passkey', '添加通行密钥', '新增密碼金鑰'],
  notMade: ['No passkey was added.', '未添加通行密钥。', '未新增密碼金鑰。'],
  forget: ['Forget passkeys…', '移除通行密钥…', '移除密碼金鑰…'],
  forgetDetail: [
    'The host will no longer accept any of this browser’s passkeys.',
    '主机将不再接受此浏览器的任何通行密钥。',
    '主機將不再接受此瀏覽器的任何密碼金鑰。',
  ],
  forgetConfirm: ['Forget them', '全部移除', '全部移除'],
} as const satisfies Catalogue;

export const CLIENTS = {
  title: ['Agents', '智能体', '代理程式'],
  about: [
    'The programs that you have paired. Any other must ask first.',
    '你已配对的程序。其他程序必须先征得同意。',
    '你已配對的程式。其他程式必須先徵得同意。',
  ],
  empty: ['No program is paired yet.', '还没有已配对的程序。', '還沒有已配對的程式。'],
  unaccepted: [
    'Paired elsewhere. Not served in this browser until you accept.',
    '已在别处配对。在你接受之前，它无法使用此浏览器。',
    '已在別處配對。在你接受之前，它無法使用此瀏覽器。',
  ],
  revoke: ['Revoke', '撤销', '撤銷'],
} as const satisfies Catalogue;

export const SITES = {
  title: ['Sites', '网站', '網站'],
  about: [
    'The sites that you have approved, and what agents may do on each.',
    '你已批准的网站，以及智能体在各网站上的权限。',
    '你已核准的網站，以及代理程式在各網站上的權限。',
  ],
  empty: ['No site is approved yet.', '还没有已批准的网站。', '還沒有已核准的網站。'],
  address: ['Address of a site', '网站地址', '網站位址'],
  add: ['Add site', '添加网站', '新增網站'],
  noPatterns: [
    'Give one site, without wildcards.',
    '请输入单个网站，不要使用通配符。',
    '請輸入單一網站，不要使用萬用字元。',
  ],
} as const satisfies Catalogue;

export const POLICY = {
  title: ['Policy', '策略', '政策'],
  about: [
    'You can always tighten it. Loosening it needs proof that it is you.',
    '随时可以收紧；放宽则需要验证是你本人。',
    '隨時可以收緊；放寬則需要驗證是你本人。',
  ],
  perLine: ['One on each line', '每行一项', '每行一項'],
  seconds: ['seconds', '秒', '秒'],
  tightens: ['This gives agents no more power', '这不会扩大智能体的权限', '這不會擴大代理程式的權限'],
  loosens: ['This gives agents more power', '这会扩大智能体的权限', '這會擴大代理程式的權限'],
  apply: ['Apply', '应用', '套用'],
  discard: ['Discard', '放弃', '捨棄'],
  history: ['History', '历史记录', '歷史記錄'],
  noHistory: ['Nothing has been signed yet.', '还没有已签名的更改。', '還沒有已簽署的變更。'],
  revision: ['Revision {revision}', '版本 {revision}', '版本 {revision}'],
  current: ['Same as now', '与当前相同', '與目前相同'],
  wouldSet: ['Going back to it would set:', '恢复到此版本将设置：', '還原到此版本將設定：'],
  rollback: ['Go back to this', '恢复到此版本', '還原到此版本'],
} as const satisfies Catalogue;

export const HEALTH = {
  title: ['Health', '运行状况', '運作狀況'],
  refresh: ['Refresh', '刷新', '重新整理'],
  repair: ['Repair the registration', '修复注册', '修復註冊'],
  register: ['Register', '注册', '註冊'],
  userScripts: ['“Allow User Scripts” is off', '“允许运行用户脚本”已关闭', '「允許使用者指令碼」已關閉'],
  userScriptsDetail: [
    'Page scripts need it, and only you can turn it on, on this extension’s page in the browser’s settings.',
    '页面脚本需要此选项，且只能由你在浏览器设置里此扩展程序的详情页中开启。',
    '頁面指令碼需要此選項，且只能由你在瀏覽器設定裡此擴充功能的詳細資料頁中開啟。',
  ],
  openDetails: ['Open that page', '打开该页面', '開啟該頁面'],
} as const satisfies Catalogue;

export const CHECK_STATES: Catalogue<HealthCheck['status']> = {
  ok: ['Good', '正常', '正常'],
  warn: ['Warning', '警告', '警告'],
  fail: ['Broken', '故障', '故障'],
};

export const AUDIT = {
  title: ['Activity', '活动记录', '活動記錄'],
  about: [
    'The latest events, newest first. The browser keeps its own record, which the host cannot rewrite.',
    '最近的事件，从新到旧排列。浏览器另有一份记录，主机无法改写。',
    '最近的事件，由新到舊排列。瀏覽器另有一份記錄，主機無法改寫。',
  ],
  host: ['The host’s audit log', '主机的审计日志', '主機的稽核記錄'],
  ring: ['This browser’s record', '此浏览器的记录', '此瀏覽器的記錄'],
  empty: ['Nothing to show.', '暂无记录。', '尚無記錄。'],
  dropped: ['Records lost before this one: {count}', '此前丢失了 {count} 条记录', '此前遺失了 {count} 筆記錄'],
} as const satisfies Catalogue;

export const PROFILE = {
  title: ['This browser', '此浏览器', '此瀏覽器'],
  label: ['Name that agents see', '智能体看到的名称', '代理程式看到的名稱'],
  language: ['Language', '语言', '語言'],
  auto: ['Same as the browser', '跟随浏览器', '與瀏覽器相同'],
} as const satisfies Catalogue;
