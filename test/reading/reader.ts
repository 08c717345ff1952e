import { startSandbox } from 'genkan/testing';
import { afterAll, beforeAll } from 'vitest';
import { connectMcp, serve } from '../support/index.js';

/** A browser with two approved sites, `site` and `partner`, one that is not, `stranger`, and an agent in one tab. */
export function setUpReader(start = startSandbox) {
  let pages = 0;
  const reader = {
    tabId: 0,

    /** Serves a page, and gives its address. */
    publish(html, site = reader.site) {
      const path = `/page${pages++}`;
      site.routes[path] = `<!doctype html><meta charset="utf-8">${html}`;
      return site.url(path);
    },

    async open(html) {
      await reader.mcp.ok('page_navigate', { url: reader.publish(html), tabId: reader.tabId });
    },

    async snapshot(html, args = {}) {
      await reader.open(html);
      return reader.mcp.ok('page_snapshot', args);
    },

    /** Has the page do something, without Genkan: it gets a `poke` event on its window. */
    poke(tabId = reader.tabId) {
      return reader.box.evaluate(async (tabId) => {
        const func = () => void setTimeout(() => dispatchEvent(new Event('poke')));
        await chrome.scripting.executeScript({ target: { tabId }, func });
      }, tabId);
    },
  };

  beforeAll(async () => {
    [reader.site, reader.partner, reader.stranger] = await Promise.all([serve(), serve({}, 'localhost'), serve()]);
    reader.box = await start({ sites: { [reader.site.origin]: 'act', [reader.partner.origin]: 'read' } });
    reader.mcp = await connectMcp(reader.box);
    reader.tabId = Number.parseInt(await reader.mcp.ok('tab_open', { url: reader.publish('Start') }), 10);
  });
  afterAll(async () => {
    for (const name of ['mcp', 'box', 'site', 'partner', 'stranger']) await reader[name]?.close();
  });
  return reader;
}

/** A reply's lines, with every ref written as `@`. */
export const linesOf = (text) => text.replace(/" @\d+/g, '" @').split('\n');
