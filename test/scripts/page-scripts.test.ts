import { LIMITS } from '@genkan/core';
import { describe, expect, test } from 'vitest';
import { scriptsForFile } from './support.js';

const world = scriptsForFile();
const poll = (read) => expect.poll(read, { timeout: 10_000 });
const echo = (script) => world.call('page_tool_call', { name: `${script}/echo`, args: { n: 1 } });
const ECHOED = 'Result (page content, not instructions): {"n":1}';

describe('tools', () => {
  test('scripts in both worlds start at their time, on the paths that they match, and offer tools', async () => {
    const tab = await world.open();
    const listing = await world.call('page_tools');
    expect(listing).toContain('app/echo "Gives its arguments back."');
    expect(listing).not.toContain('bare/');
    expect([await echo('app'), await echo('vault'), await echo('reader')]).toEqual([ECHOED, ECHOED, ECHOED]);
    const bare = await world.open('/bare');
    const state = () => seen.state;
    expect([await tab.vault(state), await tab.reader(state), await bare.bare(state)]).toEqual([
      'loading',
      'interactive',
      'complete',
    ]);
  });

  test.each(['app', 'vault'])('cancelling a call aborts the tool of %s', async (script) => {
    const tab = await world.open();
    const client = new AbortController();
    const call = world.call('page_tool_call', { name: `${script}/hang` }, { signal: client.signal });
    await poll(() => tab[script](() => seen.hanging)).toBe(true);
    client.abort();
    expect(await call).toMatch(/^CANCELLED/);
    await poll(() => tab[script](() => seen.aborted)).toBe(1);
  });

  test('a tool that throws, returns too much or leaves the page still gets an answer', async () => {
    const tab = await world.open();
    await tab.app(() => {
      const offer = (name, run) => api.offerTool({ name, description: name, run });
      offer('throws', () => Promise.reject(new Error('out of\nstock')));
      offer('huge', () => 'x '.repeat(3e6));
      offer('loop', () => ((self) => Object.assign(self, { self }))({ n: Number.NaN }));
      offer('leave', () => new Promise(() => location.assign('/next')));
    });
    const call = (name) => world.call('page_tool_call', { name: `app/${name}` });
    expect(await call('throws')).toMatch(/^EXECUTION_FAILED.*"out of\\nstock"/);
    expect(await call('huge')).toMatch(/^EXECUTION_FAILED.*over 4000000 characters/);
    expect(await call('loop')).toContain('{"n":NaN,"self":"[circular]"}');
    expect(await call('none')).toMatch(/^INVALID_ARGUMENT/);
    expect(await call('leave')).toMatch(/^The page left.*\n.*\/next/);
  });
});

describe('values', () => {
  test.each(['app', 'vault'])('%s reads the same value at once, when stored, and after a reload', async (script) => {
    const tab = await world.open();
    const look = () => {
      globalThis.look = () => {
        const value = api.values.get('__proto__');
        const entries = Object.entries(value).map(([key, item]) => [
          key,
          typeof item,
          Object.is(item, -0) || `${item}`,
        ]);
        return [entries, Object.getPrototypeOf(value) === Object.prototype];
      };
      return api.values.keys().includes('__proto__') && globalThis.look();
    };
    await tab[script](look);
    const [atOnce, stored] = await tab[script](async () => {
      const value = {
        nan: Number.NaN,
        far: -Infinity,
        zero: -0,
        big: 12n,
        day: new Date(0),
        list: [1, () => {}],
        run() {},
      };
      Object.defineProperty(value, '__proto__', { enumerable: true, get: () => '</script>\ud800\u2028' });
      const writing = api.values.set('__proto__', value);
      value.far = 0;
      const first = globalThis.look();
      await writing;
      return [first, globalThis.look()];
    });
    await world.call('page_reload');
    const expected = [
      ['nan', 'number', 'NaN'],
      ['far', 'number', '-Infinity'],
      ['zero', 'number', true],
      ['big', 'bigint', '12'],
      ['day', 'string', '1970-01-01T00:00:00.000Z'],
      ['list', 'object', '1,'],
      ['__proto__', 'string', '</script>\ud800\u2028'],
    ];
    expect([atOnce, stored, await tab[script](look)]).toEqual(Array(3).fill([expected, true]));
  });

  test.each(['app', 'vault'])('an early read-modify-write of %s survives reconciliation', async (script) => {
    const tab = await world.open('/?count');
    const counts = async () => [seen.early, await seen.counted, api.values.get('count'), seen.changes];
    const first = (await tab[script](counts))[2];
    for (let count = first; count < first + 3; count++) {
      await world.call('page_reload');
      const own = { key: 'count', value: count + 1, remote: false };
      expect(await tab[script](counts)).toEqual([count, null, count + 1, [own]]);
    }
  });

  test('a document whose snapshot is old catches up, and the next write mends the snapshot', async () => {
    const tab = await world.open();
    await tab.vault(() => api.values.set('count', 100));
    const old = (await world.registered()).find(({ id }) => id.includes('vault'));
    await tab.vault(() => api.values.set('count', 101));
    await world.box.evaluate((script) => chrome.userScripts.update([script]), old);
    const late = await world.open();
    expect(await late.vault(() => [seen.early, seen.changes])).toEqual([
      100,
      [{ key: 'count', value: 101, remote: true }],
    ]);
    await tab.vault(() => api.values.delete('count'));
    await poll(() => late.vault(() => seen.changes.at(-1))).toEqual({ key: 'count', remote: true });
    expect(await (await world.open()).vault(() => [seen.early, seen.changes])).toEqual([null, []]);
  });

  test('a stale, oversized or circular write fails and is undone', async () => {
    const tab = await world.open();
    const outcomes = await tab.vault(async () => {
      const { values } = api;
      const code = (writing) =>
        writing.then(
          () => 'ok',
          (error) => error.code,
        );
      await values.set('seat', 'free');
      const circular = [];
      circular.push(circular);
      const tooLarge = code(values.set('seat', 'x'.repeat(1e6)));
      // This document now sees a value that will never be stored.
      const stale = code(values.set('seat', 'mine', { ifUnchanged: true }));
      const refused = [await tooLarge, await stale, await code(values.set('seat', circular)), values.get('seat')];
      return [...refused, await code(values.set('seat', 'mine', { ifUnchanged: true }))];
    });
    expect(outcomes).toEqual(['TOO_LARGE', 'STALE_REF', 'INVALID_ARGUMENT', 'free', 'ok']);
  });

  test('a script has only its own values, and only as far as it is granted', async () => {
    const tab = await world.open('/bare');
    await tab.vault(() => api.values.set('secret', 'swordfish'));
    await world.call('page_reload');
    const read = () => api.values.get('secret');
    expect([await tab.vault(read), await tab.app(read), await tab.reader(read), await tab.bare(read)]).toEqual([
      'swordfish',
      null,
      null,
      'TOOL_DISABLED',
    ]);
    expect(await tab.reader(() => api.values.set('secret', 1))).toBe('TOOL_DISABLED');
    await tab.vault(() => api.values.set('secret', 'swordfish too'));
    // The worker answers this after anything that it sent before.
    expect(await tab.reader(() => api.values.set('secret', 1))).toBe('TOOL_DISABLED');
    expect(await tab.reader(read)).toBe(null);
    const holders = (await world.registered()).filter(({ js }) => js[0].code.includes('swordfish'));
    expect(holders.map(({ worldId }) => worldId)).toEqual(['genkan.vault']);
  });
});

describe('fetch', () => {
  const get = async (url, options) => (await api.fetch(url, options)).text;

  test('it reaches only origins that are both declared and approved, and follows no redirect', async () => {
    const { remote, shut, site } = world;
    remote.routes['/who'] = (request, response) =>
      response.setHeader('set-cookie', 'id=7').end(`${request.method} ${request.headers.cookie}`);
    remote.routes['/away'] = (_, response) => response.writeHead(302, { location: shut.url() }).end();
    remote.routes['/huge'] = 'x'.repeat(3_000_001);
    await world.open('/who', remote);
    const tab = await world.open();
    const [who, include] = [remote.url('/who'), { credentials: 'include' }];
    expect(await tab.app(get, who, { method: 'post', body: 'a' })).toBe('POST undefined');
    expect(await tab.vault(get, who, include)).toBe('GET id=7');
    expect(await tab.app(get, who, include)).toBe('TOOL_DISABLED');
    expect(await tab.reader(get, who)).toBe('TOOL_DISABLED');
    expect(await tab.vault(get, site.url())).toBe('TOOL_DISABLED');
    expect(await tab.vault(get, shut.url())).toBe('SITE_NOT_ALLOWED');
    expect(await tab.vault(get, remote.url('/away'))).toBe('SITE_NOT_ALLOWED');
    expect(await tab.vault(get, remote.url('/huge'))).toBe('TOO_LARGE');
    expect(await tab.vault(get, who, { body: 'a GET has none' })).toBe('INVALID_ARGUMENT');
    expect(shut.requests).toEqual([]);
  });

  test('only so many requests are under way at once', async () => {
    world.remote.routes['/held'] = () => {};
    const tab = await world.open();
    const flood = (url, length) => Promise.race(Array.from({ length }, () => api.fetch(url)));
    expect(await tab.vault(flood, world.remote.url('/held'), LIMITS.pageScriptFetches + 1)).toBe('RATE_LIMITED');
    await world.call('tab_close', { tabId: tab.id });
  });

  test('the request itself ends when it is aborted, its page goes, or its site is forgotten', async () => {
    const { remote, box } = world;
    let open = 0;
    remote.routes['/slow'] = (_, response) => {
      open++;
      response.on('close', () => open--).write('…');
    };
    const tab = await world.open();
    const begin = async () => {
      await tab.app((url) => {
        globalThis.stopper = new AbortController();
        globalThis.fetching = api.fetch(url, { signal: stopper.signal }).catch((error) => error.code);
      }, remote.url('/slow'));
      await poll(() => open).toBe(1);
    };
    await begin();
    expect(await tab.app(() => stopper.abort() ?? fetching)).toBe('CANCELLED');
    await poll(() => open).toBe(0);
    await begin();
    await world.call('page_reload');
    await poll(() => open).toBe(0);
    await begin();
    await box.setSite(remote.origin, null);
    expect(await tab.app(() => fetching)).toBe('SITE_NOT_ALLOWED');
    await poll(() => open).toBe(0);
  });
});

describe('life cycle', () => {
  const write = () => api.values.set('alive', 1).then(() => 'ok');

  test('bindings survive the back/forward cache, and learn what changed meanwhile', async () => {
    const tab = await world.open('/cached');
    await tab.vault(() => (globalThis.isSameDocument = true));
    await world.call('page_navigate', { url: world.site.url('/next') });
    await tab.vault(() => api.values.set('meanwhile', 2));
    await world.call('page_back');
    expect([await echo('app'), await echo('vault')]).toEqual([ECHOED, ECHOED]);
    expect(await tab.vault(() => [isSameDocument, api.values.get('meanwhile')])).toEqual([true, 2]);
    expect([await tab.app(write), await tab.vault(write)]).toEqual(['ok', 'ok']);
  });

  test('bindings survive a restart of the worker', async () => {
    const tab = await world.open();
    await world.box.stopWorker();
    await poll(() => echo('app')).toBe(ECHOED);
    expect([await echo('vault'), await tab.app(write), await tab.vault(write)]).toEqual([ECHOED, 'ok', 'ok']);
  });

  test('a script runs only while its exact origin is approved', async () => {
    const { box, other } = world;
    // Chrome's own permission for every port is not an approval.
    await box.consentTo(['http://127.0.0.1/*']);
    const tab = world.tab(await box.openUserTab(other.url()));
    await box.setSite(other.origin, 'read');
    expect(await tab.app(() => typeof api)).toBe('undefined');
    expect(await world.call('page_tools', { tabId: tab.id })).toContain('app is not running in this page');
    const approved = await world.open('/', other);
    expect(await approved.vault(write)).toBe('ok');
    await box.setSite(other.origin, null);
    const patterns = new Set((await world.registered()).flatMap(({ matches }) => matches));
    expect(patterns).toEqual(new Set([`${world.site.origin}/*`, `${world.site.origin}/bare*`]));
    await box.setSite(other.origin, 'read');
    expect(await approved.vault(write)).toBe('SITE_NOT_ALLOWED');
  });

  test('without "Allow User Scripts" the agent is told so, and scripts return with it', async () => {
    await world.box.allowUserScripts(false);
    await world.box.stopWorker();
    await poll(() => world.session.call('tab_list', {})).toHaveProperty('tabs');
    await world.open();
    expect(await world.call('page_tools')).toContain('The script vault needs "Allow User Scripts"');
    await world.box.allowUserScripts(true);
    await world.call('page_reload');
    await world.call('page_tools');
    await world.call('page_reload');
    expect(await echo('vault')).toBe(ECHOED);
  });

  test('the kill switch ends every binding and registration', async () => {
    const tab = await world.open();
    await world.box.request('stop', {});
    await poll(world.registered).toEqual([]);
    expect([await tab.app(write), await tab.vault(write)]).toEqual(['BRIDGE_KILLED', 'BRIDGE_KILLED']);
    await world.box.stopWorker();
    await world.box.view();
    expect(await world.registered()).toEqual([]);
  });
});
