import * as acting from './acting.js';
import * as composing from './composing.js';
import * as inspecting from './inspecting.js';
import * as reading from './reading.js';
import * as tabs from './tabs.js';

/** The standard tools, in the order that they are listed. */
export const browserTools = [
  tabs.listBrowsers,
  tabs.tabList,
  tabs.tabOpen,
  tabs.tabFocus,
  tabs.tabClose,
  tabs.pageNavigate,
  tabs.pageBack,
  tabs.pageForward,
  tabs.pageReload,
  reading.pageSnapshot,
  reading.pageSnapshotPrecise,
  reading.pageFind,
  reading.pageText,
  reading.pageScreenshot,
  reading.pageWaitFor,
  acting.pageClick,
  acting.pageFill,
  acting.pagePress,
  acting.pageSelect,
  acting.pageHover,
  acting.pageDrag,
  acting.pageScroll,
  acting.pageHandleDialog,
  acting.pageUpload,
  inspecting.consoleGet,
  inspecting.networkGet,
  inspecting.cookieGet,
  inspecting.storageGet,
  inspecting.pageEval,
  tabs.userAsk,
  composing.pageBatch,
  composing.pageTools,
  composing.pageToolCall,
  composing.scriptRun,
] as const;

/** The definition of a standard tool. */
export type BrowserTool = (typeof browserTools)[number];

/** The definition of the standard tool with this name. */
export function browserTool<Name extends BrowserTool['name']>(name: Name): Extract<BrowserTool, { name: Name }> {
  return browserTools.find((tool) => tool.name === name) as Extract<BrowserTool, { name: Name }>;
}
