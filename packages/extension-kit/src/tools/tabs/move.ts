import { browserTool, GenkanError, parseWebUrl, webOrigin } from '@genkan/core';
import { type Intent, implement, type RunContext, type ToolContext } from '../../gate/tool.js';
import { tabEventsService } from '../../tabs/events.js';
import { type Landing, moveTab, navigate, openTab, showsErrorPage } from '../../tabs/navigate.js';
import { type Tab, tabsService } from '../../tabs/tabs.js';
import { TAB_NEEDS } from '../needs.js';

/** A page is not told that its history has no such entry: nothing happens. */
const HISTORY_MS = 1500;

function toAddress({ input }: ToolContext<{ url: string }>): Intent<string> {
  const { origin, href, username, password } = parseWebUrl(input.url);
  if (username || password) {
    throw new GenkanError(
      'INVALID_ARGUMENT',
      'The address has a user name or a password in it.',
      'Leave them out, and use user_ask for the sign-in.',
    );
  }
  return { destination: origin, text: href, plan: href };
}

/** The tab that `page_navigate` may move. One of the person's may hold a draft, so it is never that. */
async function ownTab({ kit, session, input }: ToolContext<{ tabId?: number }>): Promise<Tab | undefined> {
  const tabs = kit.use(tabsService);
  await tabs.ready;
  const current = tabs.currentOf(session.id);
  if (input.tabId === undefined && (current === undefined || tabs.ownerOf(current) !== session.id)) return undefined;
  const tab = await tabs.resolve(session, input.tabId);
  if (!tab.owned) return undefined;
  tabs.requireUnlent(tab.id);
  return tab;
}

export const tabOpen = implement(browserTool('tab_open'), (context) => openTab(context, context.plan), {
  ...TAB_NEEDS,
  inspect: toAddress,
});

export const pageNavigate = implement(
  browserTool('page_navigate'),
  async (context: RunContext<{ url: string; tabId?: number }, string>) => {
    const tab = await ownTab(context);
    return tab ? navigate(context, tab, context.plan) : openTab(context, context.plan);
  },
  {
    ...TAB_NEEDS,
    async inspect(context) {
      // A tab that cannot be used is refused before the person is asked about the site.
      if (context.input.tabId !== undefined) await ownTab(context);
      return toAddress(context);
    },
  },
);

function goInPage(origin: string, delta: number): boolean {
  if (location.origin !== origin || history.length === 1) return false;
  history.go(delta);
  return true;
}

async function travel(context: ToolContext, delta: -1 | 1): Promise<Landing> {
  const { kit, tab } = context;
  const error = (): GenkanError =>
    new GenkanError(
      'NOT_ACTIONABLE',
      `Tab ${tab.id} has no page to go ${delta < 0 ? 'back' : 'forward'} to.`,
      'Use page_navigate.',
    );
  const isErrorPage = await showsErrorPage(tab.id);
  // Chrome's own Back skips every page that was left without a gesture, which is most of an agent's.
  const before = isErrorPage && delta < 0 ? kit.use(tabEventsService).lastLoaded(tab.id) : undefined;
  if (before && kit.levelOf(webOrigin(before)))
    return moveTab(context, tab, { start: () => chrome.tabs.update(tab.id, { url: before }) });

  const { origin } = tab;
  async function start(): Promise<void> {
    if (!origin || !kit.levelOf(origin) || isErrorPage || tab.discarded) {
      return (delta < 0 ? chrome.tabs.goBack(tab.id) : chrome.tabs.goForward(tab.id)).catch(() => {
        throw error();
      });
    }
    const [went] = await chrome.scripting.executeScript({
      target: { tabId: tab.id },
      injectImmediately: true,
      func: goInPage,
      args: [origin, delta],
    });
    if (went?.result === false) throw error();
  }
  return moveTab(context, tab, { start, isInPage: () => true, unstarted: { ms: HISTORY_MS, error } });
}

const inHistory = { ...TAB_NEEDS, inspect: (): Intent => ({ effect: 'navigate' }) };

export const pageBack = implement(browserTool('page_back'), (context) => travel(context, -1), inHistory);

export const pageForward = implement(browserTool('page_forward'), (context) => travel(context, 1), inHistory);

/** In a tab that was stopped on its way somewhere, this asks the person for that site and then goes on. */
export const pageReload = implement(
  browserTool('page_reload'),
  (context) => moveTab(context, context.tab, { url: context.tab.url, start: () => chrome.tabs.reload(context.tab.id) }),
  {
    ...TAB_NEEDS,
    inspect({ tab }) {
      if (tab.origin) return { effect: 'navigate', destination: tab.origin, text: tab.url };
      throw new GenkanError('SITE_NOT_ALLOWED', `Tab ${tab.id} is not on an http(s) page.`, 'Use page_navigate.');
    },
  },
);
