import { type Sandbox, type SandboxOptions, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll } from 'vitest';
import { connectMcp, type Mcp, refOf, type Site, serve } from '../support/index.js';

export const BACK_ENDS = [
  ['DOM events', false],
  ['trusted input', true],
] as const;

/** Starts a browser with one trusted site for the tests around it, and gives the means to act there. */
export function withActor(
  options: SandboxOptions = {},
  start: (options: SandboxOptions) => Promise<Sandbox> = startSandbox,
) {
  let pages = 0;
  const actor = {
    box: undefined as unknown as Sandbox,
    site: undefined as unknown as Site,
    mcp: undefined as unknown as Mcp,
    tabId: 0,

    /** Serves a page, which has `log()` and `$()`, and gives its address. */
    publish(html: string, site?: Site) {
      const path = `/page${++pages}`;
      const helpers =
        'window.seen = []; log = (what) => void seen.push(what); $ = (css) => document.querySelector(css)';
      (site ?? actor.site).routes[path] = `<!doctype html><title>Test</title><script>${helpers}</script>${html}`;
      return (site ?? actor.site).url(path);
    },

    /** Opens a page in the agent's own tab, in the background. */
    async open(html: string, site?: Site) {
      const url = actor.publish(html, site);
      if (actor.tabId) await actor.ok('page_navigate', { url, tabId: actor.tabId });
      else actor.tabId = Number.parseInt(await actor.ok('tab_open', { url }), 10);
    },

    ok: (tool: string, args = {}) => actor.mcp.ok(tool, args),

    /** The text of a call that must be refused. */
    async refused(tool: string, args = {}) {
      const { text, isError } = await actor.mcp.call(tool, args);
      if (!isError) throw new Error(`${tool} was not refused: ${text}`);
      return text;
    },

    ref: async (control: string) => refOf(await actor.ok('page_snapshot'), control),

    /** Asks the page itself, past Genkan's tools. */
    page: (expression: string): Promise<unknown> =>
      actor.box.evaluate(
        async (tabId, source) => {
          // biome-ignore lint/security/noGlobalEval: it runs the test's own expression in the test's own page
          const func = (code) => eval(code);
          const [top] = await chrome.scripting.executeScript({
            target: { tabId },
            world: 'MAIN',
            func,
            args: [source],
          });
          return top.result;
        },
        actor.tabId,
        expression,
      ),

    seen: () => actor.page('seen'),
  };
  beforeAll(async () => {
    actor.site = await serve();
    actor.box = await start({ ...options, sites: { [actor.site.origin]: 'act' } });
    actor.mcp = await connectMcp(actor.box);
  });
  afterAll(async () => {
    await actor.mcp?.close();
    await actor.box?.close();
    await actor.site?.close();
  });
  return actor;
}
