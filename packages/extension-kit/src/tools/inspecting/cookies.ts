import { browserTool, GenkanError, MASK, maskText, parseWebUrl, webOrigin } from '@genkan/core';
import { debuggerService } from '../../debugger/debugger.js';
import { type Intent, implement, type RunContext, type ToolContext } from '../../gate/tool.js';
import { type Tab, tabsService } from '../../tabs/tabs.js';
import { TAB_NEEDS } from '../needs.js';
import { lastLines } from './lines.js';

type Context = ToolContext<{ url?: string; domain?: string; name?: string; tabId?: number }>;

interface Cookie {
  name: string;
  domain: string;
  path: string;
  expires: number;
  session: boolean;
  httpOnly: boolean;
  secure: boolean;
  sameSite?: string;
}

/** The addresses whose cookies are asked for. A domain stands for the approved sites in it, and for no other. */
async function addressesOf({ kit, session, input }: Context): Promise<string[]> {
  if (input.url !== undefined) return [parseWebUrl(input.url).href];
  if (input.domain !== undefined) {
    const { hostname, href } = parseWebUrl(input.domain.trim().replace(/^\./, ''));
    const approved = kit.approvedOrigins();
    const inDomain = (origin: string): boolean => `.${new URL(origin).hostname}`.endsWith(`.${hostname}`);
    const sites = approved === 'all' ? [] : approved.filter(inDomain);
    return sites.length > 0 ? sites : [href];
  }
  const tab = await kit.use(tabsService).resolve(session, input.tabId);
  if (tab.origin) return [tab.url];
  throw new GenkanError('SITE_NOT_ALLOWED', `Tab ${tab.id} is not on an http(s) page.`, 'Give a url.');
}

/**
 * A tab through which to ask. `chrome.cookies` needs none, but it hides a site's cookies unless the extension may also
 * use the default port, plain http and the parent domain, none of which the person has approved.
 */
async function carrierTab(
  { kit, session, input }: Context,
  origins: (string | undefined)[],
): Promise<Pick<Tab, 'id' | 'origin'>> {
  const tabs = kit.use(tabsService);
  // The debugger serves only a session that has a current tab. The carrier must not become that: it may be the person's.
  if (input.tabId !== undefined || tabs.currentOf(session.id) === undefined) await tabs.resolve(session, input.tabId);
  const usable = (await chrome.tabs.query({ discarded: false }))
    .map(({ id = chrome.tabs.TAB_ID_NONE, url }) => ({ id, origin: webOrigin(url) }))
    .filter(({ id, origin }) => kit.levelOf(origin) && (tabs.ownerOf(id) ?? session.id) === session.id);
  const tab =
    usable.find(({ id }) => id === tabs.currentOf(session.id)) ?? usable.find(({ origin }) => origins.includes(origin));
  if (!tab)
    throw new GenkanError('TAB_NOT_FOUND', 'Cookies are read through a tab.', 'Open the site with tab_open first.');
  return tab;
}

function cookieLine({ name, domain, path, expires, session, httpOnly, secure, sameSite }: Cookie): string {
  const until = session ? 'session' : `until ${new Date(expires * 1000).toISOString().slice(0, 10)}`;
  const flags = [httpOnly && 'HttpOnly', secure && 'Secure', sameSite && `SameSite=${sameSite}`];
  return [`${JSON.stringify(name)}=${MASK}`, domain + path, until, ...flags].filter(Boolean).join(' ');
}

export const cookieGet = implement(
  browserTool('cookie_get'),
  async (context: RunContext<Context['input'], string[]>) => {
    const { kit, session, signal, input } = context;
    const urls = context.plan.filter((url) => kit.levelOf(webOrigin(url)));
    const tab = await carrierTab(context, urls.map(webOrigin));
    const { cookies } = await kit
      .use(debuggerService)
      .use(session, tab, (cdp) => cdp.send<{ cookies: Cookie[] }>('Network.getCookies', { urls }), signal);
    const lines = cookies
      .map((cookie) => ({ ...cookie, name: maskText(cookie.name, kit.secrets()) }))
      .filter(({ name }) => name === (input.name ?? name))
      .map((cookie) => maskText(cookieLine(cookie), kit.secrets()))
      .sort();
    return { text: lastLines(lines, { limit: lines.length }, 'name') || 'No cookies.' };
  },
  {
    ...TAB_NEEDS,
    async inspect(context: Context): Promise<Intent<string[]>> {
      const plan = await addressesOf(context);
      return { destination: webOrigin(plan[0]), plan };
    },
  },
);
