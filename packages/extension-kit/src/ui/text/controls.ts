import type { SiteLevel } from '../../kit.js';
import type { Catalogue } from './translate.js';

/** For the controls that the popup and the options page share. */
export const CONTROLS = {
  stopped: ['All agents are stopped', '所有智能体已停止', '所有代理程式已停止'],
  stoppedDetail: [
    'No agent can use this browser until you resume.',
    '在你恢复之前，任何智能体都无法使用此浏览器。',
    '在你恢復之前，任何代理程式都無法使用此瀏覽器。',
  ],
  release: ['Let agents resume', '恢复智能体', '恢復代理程式'],
  shortcut: ['Keyboard shortcut:', '快捷键：', '快速鍵：'],
  pending: ['Changes are waiting for you', '有更改等待你确认', '有變更等待你確認'],
  pendingDetail: [
    'They were made outside this browser, and do not apply here until you accept them.',
    '这些更改来自此浏览器之外，在你接受之前不会在此生效。',
    '這些變更來自此瀏覽器之外，在你接受之前不會在此生效。',
  ],
  levelOf: ['What agents may do on {origin}', '智能体在 {origin} 上的权限', '代理程式在 {origin} 上的權限'],
} as const satisfies Catalogue;

export const LEVEL_DETAILS: Catalogue<SiteLevel> = {
  read: ['Agents can read and follow links.', '智能体可以读取内容和打开链接。', '代理程式可以讀取內容和開啟連結。'],
  ask: [
    'Agents can read and fill in fields, and ask before they click.',
    '智能体可以读取和填写，点击前会先询问。',
    '代理程式可以讀取和填寫，點擊前會先詢問。',
  ],
  act: [
    'Agents can click and type without asking.',
    '智能体无需询问即可点击和输入。',
    '代理程式不需詢問即可點擊和輸入。',
  ],
};
