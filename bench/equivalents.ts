import type { Call, Contender } from './contender.js';
import { PEERS, pageId } from './peers.js';

type Translations = Record<string, (args: Record<string, unknown>) => Call>;

/** For each peer's package, the Genkan tools that it has a plain equivalent of, besides those in its dialect. */
const EQUIVALENTS: Record<string, Translations> = {
  '@playwright/mcp': {
    tab_list: () => ['browser_tabs', { action: 'list' }],
    tab_open: ({ url }) => ['browser_tabs', { action: 'new', url }],
    tab_focus: ({ tabId }) => ['browser_tabs', { action: 'select', index: tabId }],
    tab_close: ({ tabId }) => ['browser_tabs', { action: 'close', index: tabId }],
    page_back: () => ['browser_navigate_back', {}],
    page_find: ({ text }) => ['browser_find', { text }],
    page_wait_for: ({ text }) => ['browser_wait_for', { text }],
    page_press: ({ keys }) => ['browser_press_key', { key: keys }],
    page_hover: ({ ref }) => ['browser_hover', { target: ref }],
    page_drag: ({ from, to }) => ['browser_drag', { startTarget: from, endTarget: to }],
    page_handle_dialog: () => ['browser_handle_dialog', { accept: true }],
    page_eval: ({ code }) => ['browser_evaluate', { function: `() => ${code}` }],
    console_get: () => ['browser_console_messages', { level: 'info' }],
    network_get: () => ['browser_network_requests', { static: true }],
  },
  'chrome-devtools-mcp': {
    tab_list: () => ['list_pages', {}],
    tab_open: ({ url }) => ['new_page', { url }],
    tab_focus: ({ tabId }) => ['select_page', { pageId: tabId, bringToFront: true }],
    tab_close: ({ tabId }) => ['close_page', { pageId: tabId }],
    page_back: () => ['navigate_page', { pageId, type: 'back' }],
    page_forward: () => ['navigate_page', { pageId, type: 'forward' }],
    page_reload: () => ['navigate_page', { pageId, type: 'reload' }],
    page_snapshot_precise: () => ['take_snapshot', { pageId }],
    page_wait_for: ({ text }) => ['wait_for', { pageId, text: [text] }],
    page_press: ({ keys }) => ['press_key', { pageId, key: keys }],
    page_hover: ({ ref }) => ['hover', { pageId, uid: ref }],
    page_drag: ({ from, to }) => ['drag', { pageId, from_uid: from, to_uid: to }],
    page_eval: ({ code }) => ['evaluate_script', { pageId, function: `() => ${code}` }],
    console_get: () => ['list_console_messages', { pageId }],
    network_get: () => ['list_network_requests', { pageId }],
  },
  'agent-browser': {
    tab_list: () => ['agent_browser_tab_list', {}],
    tab_open: ({ url }) => ['agent_browser_tab_new', { url }],
    tab_close: () => ['agent_browser_tab_close', {}],
    page_back: () => ['agent_browser_back', {}],
    page_forward: () => ['agent_browser_forward', {}],
    page_reload: () => ['agent_browser_reload', {}],
    page_snapshot_precise: () => ['agent_browser_snapshot', { interactive: false }],
    page_text: () => ['agent_browser_get_text', { selector: 'body' }],
    page_wait_for: ({ text }) => ['agent_browser_wait_for_text', { text }],
    page_press: ({ keys }) => ['agent_browser_press', { key: keys }],
    page_scroll: ({ direction, pixels }) => ['agent_browser_scroll', { direction, amount: pixels }],
    page_eval: ({ code }) => ['agent_browser_eval', { script: code }],
  },
};

/** How a contender spells one of Genkan's tools, if it has it. */
export function translation({ id, dialect }: Contender, tool: string): Translations[string] | undefined {
  const peer = PEERS[id];
  if (!peer) return (args) => [tool, args];
  const common: Translations = {
    page_navigate: ({ url }) => dialect.navigate(String(url)),
    page_snapshot: dialect.snapshot,
    page_screenshot: dialect.screenshot,
    page_click: ({ ref }) => dialect.click(String(ref)),
    page_fill: ({ ref, value }) => dialect.fill(String(ref), String(value)),
    page_select: ({ ref, value }) => dialect.select(String(ref), String(value)),
  };
  return common[tool] ?? EQUIVALENTS[peer.package]?.[tool];
}
