import { readdir } from 'node:fs/promises';
import { type Sandbox, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, beforeEach, describe, expect, test } from 'vitest';
import { connectMcp, type Mcp, type Site, serve } from '../support/index.js';
import { chromeTab, idOf, personGoesTo, redirectTo } from './support.js';

let site: Site;
let outside: Site;
let gone: Site;
let box: Sandbox;
let agent: Mcp;

beforeAll(async () => {
  outside = await serve({ '*': '<title>Private title</title>Private text' }, 'localhost');
  gone = await serve();
  await gone.close();
  site = await serve({
    '/a': '<title>A</title>Page A',
    '/b': '<title>B</title>Page B',
    '/to-b': redirectTo('/b'),
    '/script-to-b': '<script>location.replace("/b")</script>',
    '/never': () => {},
    '/slow-image': '<title>Slow</title><img src="/never">Readable',
    '/slow-script': '<title>Slow</title>Readable<script src="/never"></script>',
    '/empty': (_, response) => response.writeHead(204).end(),
    '/report': (_, response) =>
      response.writeHead(200, { 'content-disposition': 'attachment; filename="report.csv"' }).end('a,b'),
    '/redirect-out': redirectTo(outside.url('/private-path')),
    '/script-out': `<script>location.href = '${outside.url('/private-path')}'</script>`,
    '/post-out': `<form method=post action="${outside.url('/private-path')}"></form><script>document.forms[0].submit()</script>`,
    '/to-blob': `<script>location.href = URL.createObjectURL(new Blob(['<title>Pri' + 'vate title</title>'], { type: 'text/html' }))</script>`,
  });
  box = await startSandbox({ sites: { [site.origin]: 'act', [gone.origin]: 'ask' } });
  agent = await connectMcp(box);
});
beforeEach(() => {
  box.onPrompt = undefined;
  box.prompts.length = 0;
  outside.requests.length = 0;
});
afterAll(async () => {
  await agent?.close();
  await Promise.all([box?.close(), site.close(), outside.close()]);
});

const open = async (path: string) => idOf(await agent.ok('tab_open', { url: site.url(path) }));

describe('navigating', () => {
  test('a new tab answers with its id and title, and later pages reuse it', async () => {
    const reply = await agent.ok('page_navigate', { url: site.url('/a').replace('http://', '') });
    expect(reply).toMatch(/^\d+ "A"$/);
    expect(await agent.ok('page_navigate', { url: site.url('/b') })).toBe('"B"');
    expect((await chromeTab(box, idOf(reply))).url).toBe(site.url('/b'));
    expect(await agent.ok('page_navigate', { url: site.url('/b#part') })).toBe('"B"');
  });

  test.each(['/to-b', '/script-to-b'])('%s says where it landed', async (path) => {
    expect(await agent.ok('page_navigate', { url: site.url(path) })).toContain(`${site.url('/b')} "B"`);
  });

  test('an image that never arrives is not waited for, nor does it spoil the next move', async () => {
    const id = await open('/slow-image');
    expect(await chromeTab(box, id)).toMatchObject({ title: 'Slow', status: 'loading' });
    expect(await agent.ok('page_navigate', { url: site.url('/a') })).toBe('"A"');
  });

  test('a script that never arrives holds the reply up only briefly, and that is said', async () => {
    expect(await agent.ok('page_navigate', { url: site.url('/slow-script') })).toBe('"Slow" (still loading)');
  });

  test('an error status, a 204, a download and a network error are each named', async () => {
    const id = await open('/a');
    expect(await agent.ok('page_navigate', { url: site.url('/empty') })).toContain('HTTP 204');
    expect(await agent.ok('page_navigate', { url: site.url('/report') })).toBe('Download: "report.csv"');
    await expect.poll(() => readdir(box.downloads)).toContain('report.csv');
    expect((await chromeTab(box, id)).url).toBe(site.url('/a'));
    expect(await agent.ok('page_navigate', { url: site.url('/missing') })).toContain('HTTP 404');
    expect((await agent.call('page_navigate', { url: gone.url() })).text).toMatch(
      /^EXECUTION_FAILED.*ERR_CONNECTION_REFUSED/,
    );
  });

  test('back, forward and reload work on history that had no gesture', async () => {
    const id = await open('/a');
    await agent.ok('page_navigate', { url: site.url('/b') });
    expect(await agent.ok('page_back')).toContain('"A"');
    expect((await chromeTab(box, id)).url).toBe(site.url('/a'));
    expect(await agent.ok('page_forward')).toContain('"B"');
    expect((await agent.call('page_forward')).text).toContain('no page to go forward to');
    site.requests.length = 0;
    expect(await agent.ok('page_reload')).toBe('"B"');
    expect(site.requests).toEqual(['GET /b']);
  });

  test.each(['javascript:alert(1)', 'data:text/html,x', 'chrome://settings', 'http://ada:pw@127.0.0.1:1/', ''])(
    '%j is refused',
    async (url) => {
      expect((await agent.call('page_navigate', { url })).text).toMatch(/^INVALID_ARGUMENT/);
    },
  );
});

describe('unapproved origins', () => {
  test.each(['/redirect-out', '/script-out', '/post-out'])('%s is stopped before the request leaves', async (path) => {
    const { text } = await agent.call('tab_open', { url: site.url(path) });
    expect(text).toMatch(/^SITE_NOT_ALLOWED/);
    expect(text).toContain(outside.origin);
    expect(text + (await agent.ok('tab_list'))).not.toMatch(/private/i);
    expect(outside.requests).toEqual([]);
  });

  test('an origin that only starts like an approved one is stopped', async () => {
    const prefix = outside.origin.slice(0, -1);
    await box.setSite(prefix, 'read');
    expect((await agent.call('tab_open', { url: site.url('/redirect-out') })).text).toMatch(/^SITE_NOT_ALLOWED/);
    expect(outside.requests).toEqual([]);
    await box.setSite(prefix, null);
  });

  test('a stopped tab can go back', async () => {
    const id = await open('/a');
    await agent.call('page_navigate', { url: site.url('/redirect-out') });
    expect(await agent.ok('page_back')).toContain('"A"');
    expect((await chromeTab(box, id)).url).toBe(site.url('/a'));
  });

  test('unapproved, blob: and data: tabs show neither path nor title', async () => {
    const blob = await open('/to-blob');
    await expect.poll(async () => (await chromeTab(box, blob)).title).toBe('Private title');
    expect((await agent.call('page_text')).text).toMatch(/^SITE_NOT_ALLOWED/);
    const data = await box.openUserTab('data:text/html,<title>Private title</title>');
    const theirs = await box.openUserTab(outside.url('/private-path'));
    const list = await agent.ok('tab_list');
    expect(list.split('\n')).toEqual(
      expect.arrayContaining([`${blob} blob: yours`, `${data} data:`, `${theirs} ${outside.origin} active`]),
    );
    expect(list).not.toMatch(/private/i);
  });

  test('the person can sign in elsewhere during user_ask, and the block returns after it', async () => {
    let signedIn = false;
    site.routes['/account'] = (request, response) =>
      signedIn ? response.end('<title>Account</title>') : redirectTo(outside.url('/sign-in'))(request, response);
    const id = await open('/a');
    expect((await agent.call('page_navigate', { url: site.url('/account') })).isError).toBe(true);
    box.onPrompt = async () => {
      await expect.poll(() => outside.requests, { timeout: 10_000 }).toEqual(['GET /sign-in']);
      for (const [tool, args] of [
        ['page_navigate', { url: site.url('/redirect-out') }],
        ['page_back', {}],
      ] as const) {
        expect((await agent.call(tool, args)).text).toMatch(/^TAB_OWNED: The person is using/);
      }
      signedIn = true;
      await personGoesTo(box, id, site.url('/account'));
      await expect.poll(async () => (await chromeTab(box, id)).title, { timeout: 10_000 }).toBe('Account');
      return 'allow';
    };
    expect(await agent.ok('user_ask', { message: 'Please sign in' })).toContain('"Account"');
    expect(box.prompts).toHaveLength(1);
    expect((await agent.call('page_navigate', { url: site.url('/redirect-out') })).text).toMatch(/^SITE_NOT_ALLOWED/);
    expect(outside.requests).toEqual(['GET /sign-in']);
  });

  test.each([
    ['drags it out of its group', (id: number) => box.evaluate((id) => chrome.tabs.ungroup(id), id)],
    ['takes it back', (tabId: number) => box.request('take_back', { tabId })],
    ['closes the agent', () => agent.close().then(async () => (agent = await connectMcp(box)))],
  ])('a tab goes anywhere once the person %s', async (_, take) => {
    const id = await open('/a');
    await expect.poll(async () => (await chromeTab(box, id)).groupId).not.toBe(-1);
    await take(id);
    const guarded = () =>
      box.evaluate(async () => (await chrome.declarativeNetRequest.getSessionRules())[0]?.condition.tabIds ?? []);
    await expect.poll(guarded, { timeout: 10_000 }).not.toContain(id);
    await personGoesTo(box, id, outside.url('/theirs'));
    await expect.poll(() => outside.requests, { timeout: 10_000 }).toEqual(['GET /theirs']);
    expect((await chromeTab(box, id)).groupId).toBe(-1);
  });

  test('page_reload asks for the site that a tab was stopped at, and goes on', async () => {
    await agent.call('tab_open', { url: site.url('/redirect-out') });
    expect((await agent.call('page_reload')).text).toMatch(/^SITE_NOT_ALLOWED/);
    expect(outside.requests).toEqual([]);
    box.onPrompt = () => 'allow';
    expect(await agent.ok('page_reload')).toContain('Private title');
    expect(box.prompts.map(({ kind }) => kind)).toEqual(['site', 'site']);
  });
});
