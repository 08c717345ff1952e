import type { PromptKind } from '../../gate/screens.js';
import type { Catalogue } from './translate.js';

export const TITLES: Catalogue<PromptKind> = {
  site: ['Let an agent use this site?', '允许智能体使用此网站？', '要允許代理程式使用此網站嗎？'],
  action: ['Allow this action?', '允许此操作？', '要允許此操作嗎？'],
  presence: ['Confirm that it is you', '请确认是你本人', '請確認是你本人'],
  client: ['Pair this program?', '与此程序配对？', '要與此程式配對嗎？'],
  policy: ['Accept these changes?', '接受这些更改？', '要接受這些變更嗎？'],
  ask: ['An agent needs your help', '智能体需要你的帮助', '代理程式需要你的協助'],
};

export const EXPLANATIONS: Partial<Catalogue<PromptKind>> = {
  site: [
    'Agents will see this site as you do, signed in.',
    '智能体将以你的登录身份查看此网站。',
    '代理程式將以你的登入身分查看此網站。',
  ],
  presence: [
    'This reaches further than a click. Read it carefully.',
    '此操作的影响大于一次点击，请先仔细阅读。',
    '此操作的影響大於一次點擊，請先仔細閱讀。',
  ],
  client: [
    'It wants to use this browser. Pair it only if you just started it.',
    '它想使用此浏览器。仅当它是你刚启动的程序时才配对。',
    '它想使用此瀏覽器。只有在它是你剛啟動的程式時才配對。',
  ],
  policy: [
    'They were made outside this browser and give agents more power. If you did not make them, deny.',
    '这些更改来自此浏览器之外，会扩大智能体的权限。如果不是你所为，请拒绝。',
    '這些變更來自此瀏覽器之外，會擴大代理程式的權限。如果不是你所為，請拒絕。',
  ],
  ask: [
    'The agent wrote this message. It waits until you are done in the tab.',
    '以下消息由智能体撰写。它会等你在标签页中完成操作。',
    '以下訊息由代理程式撰寫。它會等你在分頁中完成操作。',
  ],
};

export const PROMPT = {
  manySteps: ['Allow these {count} actions?', '允许这 {count} 项操作？', '要允許這 {count} 項操作嗎？'],
  agent: ['Agent', '智能体', '代理程式'],
  site: ['Site', '网站', '網站'],
  session: ['Session', '会话', '工作階段'],
  code: ['Code', '配对码', '配對碼'],
  target: ['Target', '目标', '目標'],
  text: ['Text', '文本', '文字'],
  emptyText: ['(empty)', '（空）', '（空白）'],
  file: ['Choose the file to upload', '选择要上传的文件', '選擇要上傳的檔案'],
  handover: [
    'You opened this tab. Allowing hands it to the agent; you can take it back from the toolbar.',
    '此标签页是你打开的。允许后它将交给智能体，你可以从工具栏收回。',
    '此分頁是你開啟的。允許後它會交給代理程式，你可以從工具列收回。',
  ],
  allowOnce: ['Allow once', '允许一次', '允許一次'],
  allowSite: ['Allow, and ask before it acts', '允许，操作前先询问', '允許，操作前先詢問'],
  pair: ['Pair', '配对', '配對'],
  done: ['Done', '完成', '完成'],
  read: ['Allow reading only', '仅允许读取', '僅允許讀取'],
  grace: ['Allow on this tab for {duration}', '在此标签页允许 {duration}', '在此分頁允許 {duration}'],
  always: ['Always allow on this site', '在此网站始终允许', '在此網站一律允許'],
  deny: ['Deny', '拒绝', '拒絕'],
  expires: ['Denied in {time} unless you answer', '{time} 后未回应将自动拒绝', '{time} 後未回應將自動拒絕'],
  gone: ['This request is no longer waiting', '此请求已结束', '此要求已結束'],
  goneDetail: ['You can close this window.', '你可以关闭此窗口。', '你可以關閉此視窗。'],
} as const satisfies Catalogue;
