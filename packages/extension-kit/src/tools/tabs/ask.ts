import { browserTool } from '@genkan/core';
import { implement } from '../../gate/tool.js';
import type { Kit } from '../../kit.js';
import { pageLine, showPage } from '../../tabs/describe.js';
import { showsErrorPage } from '../../tabs/navigate.js';
import { requestsService } from '../../tabs/requests.js';
import { type Tab, tabNotFound, tabsService } from '../../tabs/tabs.js';
import { TAB_NEEDS } from '../needs.js';

/**
 * If an approved page's redirect to a sign-in was stopped, requests that page again. The stopped address itself is never
 * loaded, because an agent could have written it.
 */
async function resumeSignIn(kit: Kit, tab: Tab): Promise<void> {
  if (!tab.owned || kit.levelOf(tab.origin) || !(await showsErrorPage(tab.id))) return;
  const last = kit
    .use(requestsService)
    .of(tab.id)
    .findLast(({ type, url }) => type === 'main_frame' && kit.levelOf(new URL(url).origin));
  const isRedirect = last?.method === 'GET' && Math.floor((last.status ?? 0) / 100) === 3;
  if (isRedirect) await chrome.tabs.update(tab.id, { url: last.url });
}

export const userAsk = implement(
  browserTool('user_ask'),
  async ({ kit, input, tab, askPerson }) => {
    const tabs = kit.use(tabsService);
    await askPerson(input.message, {
      async onOpen() {
        await tabs.lend(tab.id, true);
        await Promise.all([chrome.tabs.update(tab.id, { active: true }), resumeSignIn(kit, tab)]);
      },
      onClose: () => tabs.lend(tab.id, false),
    });
    const now = await chrome.tabs.get(tab.id).catch(() => {
      throw tabNotFound(tab.id);
    });
    const page = showPage(kit, now);
    return { tabId: tab.id, ...page, text: `The person is done. Now at ${pageLine(page)}` };
  },
  TAB_NEEDS,
);
