import { browserTool, GenkanError } from '@genkan/core';
import { debuggerService } from '../../debugger/debugger.js';
import { isPromptTab } from '../../gate/prompt-windows.js';
import { implement } from '../../gate/tool.js';
import { showPage, showUrl } from '../../tabs/describe.js';
import { browsingWindow, showTab } from '../../tabs/focus.js';
import { tabsService } from '../../tabs/tabs.js';
import { watchTab } from '../../tabs/watch.js';
import { TAB_NEEDS } from '../needs.js';

/** Chrome closes a tab whose page hangs sooner than this, so a longer wait means that the person is being asked. */
const CLOSE_MS = 3000;

/** Every tab but the prompts, which are not an agent's business. */
async function openTabs(): Promise<chrome.tabs.Tab[]> {
  return (await chrome.tabs.query({})).filter((tab) => !isPromptTab(tab));
}

/** The broker knows the label, and joins the answers of several browsers. */
export const listBrowsers = implement(browserTool('list_browsers'), async () => ({
  browsers: [{ label: '', tabs: (await openTabs()).length }],
}));

export const tabList = implement(browserTool('tab_list'), async ({ kit, session }) => {
  const tabs = kit.use(tabsService);
  const [open, window] = await Promise.all([openTabs(), browsingWindow(), tabs.ready]);
  return {
    tabs: open.map(({ id = chrome.tabs.TAB_ID_NONE, url, pendingUrl, title, active, windowId }) => {
      const owner = tabs.ownerOf(id);
      return {
        tabId: id,
        ...showPage(kit, url ? { url, title } : { url: pendingUrl }),
        active: active && windowId === window?.id,
        owner: owner === undefined ? ('person' as const) : owner === session.id ? ('you' as const) : ('other' as const),
      };
    }),
  };
});

export const tabFocus = implement(browserTool('tab_focus'), async ({ tab }) => {
  await showTab(tab.id);
  return { text: `Tab ${tab.id} is in front.` };
});

export const tabClose = implement(
  browserTool('tab_close'),
  async ({ kit, session, signal, tab }) => {
    const watch = watchTab(kit, tab);
    try {
      const isGone = (): boolean => watch.progress.outcome?.type === 'closed';
      const closing = kit.use(tabsService).close(session, tab.id);
      const isClosed = watch
        .until(() => isGone() || kit.use(debuggerService).dialog(tab.id)?.type === 'beforeunload', signal, CLOSE_MS)
        .then(isGone);
      if (!(await Promise.race([isClosed, closing.then(() => true)]))) {
        throw new GenkanError(
          'DIALOG_OPEN',
          `Tab ${tab.id} is still open, because its page asks before it is left.`,
          'Answer with page_handle_dialog, or leave it to the person.',
        );
      }
      await closing;
      return { text: `Closed tab ${tab.id}.` };
    } finally {
      watch.stop();
    }
  },
  { ...TAB_NEEDS, inspect: ({ kit, tab }) => ({ effect: 'close', target: showUrl(kit, tab.url) }) },
);
