import type { HostStatus } from '../../gate/screens.js';
import type { Catalogue } from './translate.js';

export const HOST_STATES: Catalogue<HostStatus['state']> = {
  connecting: ['Connecting…', '正在连接…', '正在連線…'],
  missing: ['Not connected', '未连接', '未連線'],
  error: ['Needs attention', '需要处理', '需要處理'],
  unpinned: ['Not paired', '未配对', '未配對'],
  compromised: ['Blocked', '已阻止', '已封鎖'],
  pinned: ['Paired', '已配对', '已配對'],
};

export const PAIRING = {
  title: ['Pairing', '配对', '配對'],
  connecting: ['Looking for Genkan on this computer.', '正在此电脑上查找 Genkan。', '正在此電腦上尋找 Genkan。'],
  missing: [
    'This browser cannot start Genkan’s host program. Run this in a terminal:',
    '此浏览器无法启动 Genkan 主机程序。请在终端中运行：',
    '此瀏覽器無法啟動 Genkan 主機程式。請在終端機中執行：',
  ],
  error: [
    'The host program is running, but cannot serve this browser yet. Run this in a terminal:',
    '主机程序正在运行，但还不能为此浏览器服务。请在终端中运行：',
    '主機程式正在執行，但還無法為此瀏覽器服務。請在終端機中執行：',
  ],
  compare: [
    'Compare this fingerprint with the one in your terminal. To see it there again, run:',
    '请将此指纹与终端中显示的指纹进行比对。如需再次查看，请运行：',
    '請將此指紋與終端機中顯示的指紋比對。如需再次查看，請執行：',
  ],
  replaces: ['This is not the key that you trusted before', '这不是你之前信任的密钥', '這不是你先前信任的金鑰'],
  replacesDetail: [
    'Unless you have just reset or reinstalled Genkan, another program may be posing as it. Do not pair.',
    '除非你刚刚重置或重新安装了 Genkan，否则可能有其他程序在冒充它。请勿配对。',
    '除非你剛剛重設或重新安裝了 Genkan，否則可能有其他程式在冒充它。請勿配對。',
  ],
  compromised: [
    'The host sent something forged or replayed',
    '主机发送了伪造或重放的数据',
    '主機傳送了偽造或重送的資料',
  ],
  compromisedDetail: [
    'No agent is served. Find out what changed on this computer, then make a new key and pair again:',
    '已停止为所有智能体服务。请先查明此电脑上发生了什么，再生成新密钥并重新配对：',
    '已停止為所有代理程式服務。請先查明此電腦上發生了什麼，再產生新金鑰並重新配對：',
  ],
  pinned: [
    'This browser listens only to the host that holds this key.',
    '此浏览器只接受持有此密钥的主机。',
    '此瀏覽器只接受持有此金鑰的主機。',
  ],
  pin: ['They match: pair', '指纹一致，配对', '指紋相符，配對'],
  pinAnyway: ['I changed it myself: pair', '是我更改的，配对', '是我變更的，配對'],
  retry: ['Try again', '重试', '重試'],
  unpin: ['Unpair…', '取消配对…', '取消配對…'],
  unpinDetail: [
    'This destroys the host’s key, so every browser must be paired again.',
    '这会销毁主机密钥，所有浏览器都需要重新配对。',
    '這會銷毀主機金鑰，所有瀏覽器都需要重新配對。',
  ],
  unpinConfirm: ['Destroy the key', '销毁密钥', '銷毀金鑰'],
} as const satisfies Catalogue;
