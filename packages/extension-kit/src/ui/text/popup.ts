import type { Catalogue } from './translate.js';

export const POPUP = {
  settings: ['Settings', '设置', '設定'],
  unpaired: [
    'No agent can use this browser until it is connected and paired. Open Settings to continue.',
    '连接并配对前，任何智能体都无法使用此浏览器。请打开设置继续。',
    '連線並配對前，任何代理程式都無法使用此瀏覽器。請開啟設定繼續。',
  ],
  thisSite: ['This site', '此网站', '此網站'],
  unlisted: ['Agents must ask before they see it.', '智能体查看前必须先询问。', '代理程式查看前必須先詢問。'],
  allSites: [
    'Your policy lets agents use any site without asking.',
    '你的策略允许智能体无需询问即可访问任何网站。',
    '你的政策允許代理程式不需詢問即可存取任何網站。',
  ],
  agents: ['Agents', '智能体', '代理程式'],
  nobody: ['No agent is connected.', '没有已连接的智能体。', '沒有已連線的代理程式。'],
  waiting: ['Waiting for you', '等待你确认', '等待你確認'],
  running: ['Working', '运行中', '執行中'],
  idle: ['Idle', '空闲', '閒置'],
  takeBack: ['Take back', '收回', '收回'],
} as const satisfies Catalogue;
