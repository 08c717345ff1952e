import { type Sandbox, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { connectMcp, type Mcp, type Site, serve } from '../support/index.js';
import { chromeTab, idOf, inTab, isDebugged, personGoesTo } from './support.js';

const TOKEN = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;

let site: Site;
let outside: Site;
let box: Sandbox;
let agent: Mcp;

beforeAll(async () => {
  // Another port of the same host shares the page's process, and so its console.
  outside = await serve({ '/': '<script>console.log("private words"); fetch("/private-path")</script>' });
  site = await serve({
    '/logs': `<script>
      console.log('%cHello %s', 'color: red', 'world', { list: [1, NaN], password: 'plain words' });
      console.warn('key ${TOKEN}');
      localStorage.state = '7f3c9a1b22d04e6f8a5b7c9d0e1f2a3b';
      localStorage.theme = 'dark';
      localStorage.authToken = 'plain words';
      localStorage.user = JSON.stringify({ name: 'Ada', refresh_token: 'plain words' });
      localStorage.order = '{"id":9007199254740993}';
      localStorage['${TOKEN}'] = 1;
      sessionStorage.note = '${TOKEN}';
      fetch('/api?page=2&access_token=plainwords', { headers: { authorization: 'Bearer plainwords' } });
      null.boom;
    </script><iframe src="${outside.url()}"></iframe>`,
    '/api': (_, response) => response.writeHead(503, { 'set-cookie': 'sid=plainwords; HttpOnly; Path=/' }).end(),
    '/noisy': `<script>for (let i = 0; i < 5000; i++) console.log('line', i, 'x '.repeat(1000));
      for (let i = 0; i < 50; i++) console.log('again')</script>`,
    '/strict': (_, response) =>
      response
        .writeHead(200, { 'content-security-policy': "default-src 'none'; require-trusted-types-for 'script'" })
        .end('<title>Strict</title><p id=first>Words</p>'),
  });
  box = await startSandbox({
    sites: { [site.origin]: 'ask' },
    policy: { pageEval: true },
    onPrompt: ({ kind }) => (kind === 'presence' ? 'allow' : 'deny'),
  });
  // With Chrome's permission for every port, only Genkan's own checks keep the other site out.
  await box.consentTo(['http://127.0.0.1/*']);
  await box.evaluate(() => chrome.permissions.request({ origins: ['http://127.0.0.1/*'] }));
  agent = await connectMcp(box);
});
afterAll(async () => {
  await agent?.close();
  await Promise.all([box?.close(), site.close(), outside.close()]);
});

const open = async (path: string) => idOf(await agent.ok('tab_open', { url: site.url(path) }));

describe('a page that logs, stores and fetches as it loads', () => {
  let tabId: number;
  beforeAll(async () => {
    tabId = await open('/logs');
    await vi.waitFor(() => expect(outside.requests).toContain('GET /private-path'), 10_000);
  });

  test('console_get has its messages, masked, and none of an unapproved frame', async () => {
    const [text, again] = await Promise.all([agent.ok('console_get'), agent.ok('console_get')]);
    expect(text).toContain('log Hello world {"list":[1,NaN],"password":"[masked]"}');
    expect(text).toContain('error Uncaught TypeError');
    expect(text).not.toMatch(/private|plain ?words|a1B2/);
    expect(again).toContain('Hello world');
    expect(await agent.ok('console_get', { filter: TOKEN.slice(0, 8) })).toContain('No message matches');
    expect(await isDebugged(box, tabId)).toBe(false);
  });

  test('network_get lists its requests without credentials', async () => {
    await expect.poll(() => agent.ok('network_get')).toContain('/api?page=2&access_token=[masked] 503 fetch');
    const text = await agent.ok('network_get');
    expect(text).toContain(`GET ${site.url('/logs')} 200 document`);
    expect(text).not.toMatch(/private|plainwords/);
    expect(await agent.ok('network_get', { filter: 'plainw' })).toBe('No request matches.');
  });

  test('cookie_get names cookies and withholds their values', async () => {
    for (const args of [{}, { url: site.url() }, { domain: '127.0.0.1' }, { name: 'sid' }]) {
      expect(await agent.ok('cookie_get', args)).toBe('"sid"=[masked] 127.0.0.1/ session HttpOnly');
    }
    expect(await agent.ok('cookie_get', { name: 'other' })).toBe('No cookies.');
    expect((await agent.call('cookie_get', { domain: 'localhost' })).text).toMatch(/^SITE_NOT_ALLOWED/);
  });

  test('storage_get masks by shape and by name', async () => {
    const text = await agent.ok('storage_get');
    expect(text).toContain('local "theme"="dark"');
    expect(text).toContain('"name":"Ada"');
    expect(text).toContain('{"id":9007199254740993n}');
    expect(text).toContain('session "note"');
    expect(await agent.ok('storage_get', { key: TOKEN })).toBe('Nothing is stored.');
    expect(text).not.toMatch(/plain words|a1B2|7f3c/);
    expect(await agent.ok('storage_get', { type: 'local', key: 'theme' })).toBe('local "theme"="dark"');
  });
});

test("reading cookies through the person's tab does not make it the current one", async () => {
  const other = await connectMcp(box);
  onTestFinished(() => other.close());
  await box.openUserTab(site.url('/strict'));
  const blank = await box.openUserTab('about:blank');
  await other.ok('tab_focus', { tabId: blank });
  expect(await other.ok('cookie_get', { url: site.url(), name: 'none' })).toBe('No cookies.');
  expect((await other.call('page_text')).text).toContain(`Tab ${blank} is not on an http(s) page`);
});

test('a noisy console gives a bounded reply that can be searched', async () => {
  await open('/noisy');
  const text = await agent.ok('console_get', { limit: 1000 });
  expect(text.length).toBeLessThan(25_000);
  expect(text).toMatch(/^\(\d+ earlier left out/);
  expect(text).toMatch(/log again ×50$/);
  expect(await agent.ok('console_get', { filter: 'line 4500 ' })).toMatch(/^log line 4500 x[ x]+$/);
});

describe('page_eval under a strict CSP', () => {
  let tabId: number;
  beforeAll(async () => {
    tabId = await open('/strict');
  });

  test('runs once, in the page, after a touch for exactly that code', async () => {
    const code = 'document.title += "!"; return await Promise.resolve(document.title)';
    expect(await agent.ok('page_eval', { code })).toBe('"Strict!"');
    expect(box.prompts.at(-1)).toMatchObject({ kind: 'presence', text: expect.stringContaining(code) });
    expect(await inTab(box, tabId, 'title')).toBe('Strict!');
    expect(await isDebugged(box, tabId)).toBe(false);
  });

  test('does not run in a document other than the one approved', async () => {
    const { onPrompt } = box;
    box.onPrompt = async () => {
      await personGoesTo(box, tabId, site.url('/strict?next'));
      await expect
        .poll(() => chromeTab(box, tabId), { timeout: 10_000 })
        .toMatchObject({ url: site.url('/strict?next'), status: 'complete' });
      return 'allow';
    };
    expect((await agent.call('page_eval', { code: 'document.title = "Ran"' })).text).toMatch(/^STALE_REF/);
    expect(await inTab(box, tabId, 'title')).toBe('Strict');
    box.onPrompt = onPrompt;
  });

  test('reads code as models write it, and returns what JSON cannot', async () => {
    await box.setSite(site.origin, 'act');
    await box.setPolicy({ confirmPageEval: false });
    for (const [code, text] of [
      ['const a = { z: -Infinity, n: 1n }; a.self = a; a', '{"z":-Infinity,"n":1n,"self":[Circular]}'],
      ['const a = 1; a + 1 // two', '2'],
      ['{ b: NaN, a: undefined }', '{"b":NaN,"a":undefined}'],
      ['() => document.querySelectorAll("p")', "[[<p id='first'>Words]]"],
      ['Promise.resolve(new Map([[1, new Date(0)]]))', '[[1,"1970-01-01T00:00:00.000Z"]]'],
      ['await 3', '3'],
      [`'${TOKEN}'`, '"[masked]"'],
    ]) {
      expect(await agent.ok('page_eval', { code }), code).toBe(text);
    }
    expect((await agent.call('page_eval', { code: 'missing()' })).text).toMatch(/^EXECUTION_FAILED.*not defined/);
    expect((await agent.call('page_eval', { code: '1 +' })).text).toMatch(/^INVALID_ARGUMENT.*SyntaxError/);
    expect((await agent.ok('page_eval', { code: '"x ".repeat(1e6)' })).length).toBeLessThan(25_000);
  });

  test('lets go of the debugger when a call that never ends is cancelled', async () => {
    const controller = new AbortController();
    const call = agent.call('page_eval', { code: 'new Promise(() => {})' }, { signal: controller.signal });
    await expect.poll(() => isDebugged(box, tabId), { timeout: 10_000 }).toBe(true);
    controller.abort();
    await expect(call).rejects.toThrow();
    await expect.poll(() => isDebugged(box, tabId), { timeout: 10_000 }).toBe(false);
  });

  test('is unmasked with evalMask off, which storage_get never is', async () => {
    await box.setPolicy({ evalMask: false });
    expect(await agent.ok('page_eval', { code: `sessionStorage.note = '${TOKEN}'` })).toBe(`"${TOKEN}"`);
    expect(await agent.ok('storage_get', { type: 'session' })).toBe('session "note"="[masked]"');
  });
});
