import type { Sandbox } from 'genkan/testing';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { connectMcp, type Mcp, type Site, serve, startHeaded } from '../support/index.js';
import { chromeTab, idOf, inTab, isDebugged } from './support.js';

let site: Site;
let outside: Site;
let box: Sandbox;
let agent: Mcp;

beforeAll(async () => {
  outside = await serve({ '*': '<title>Private title</title>Private text' }, 'localhost');
  site = await serve({
    '/work': `<title>Work</title><button id=mark onclick="document.title = 'Marked'">Mark</button>
      <button id=tab onclick="window.open('/help')">Help</button>
      <button id=popup onclick="window.open('${outside.url('/private-path')}', '', 'width=400,height=400')">Sign in</button>`,
    '/help': '<title>Help</title>Help text',
    '/mail': `<title>Mail</title><textarea></textarea><script>document.querySelector('textarea').value = 'Draft ' + Math.random()</script>`,
  });
  box = await startHeaded({ sites: { [site.origin]: 'act' }, policy: { cdpMode: true } });
  agent = await connectMcp(box);
});
afterAll(async () => {
  await agent?.close();
  await Promise.all([box?.close(), site.close(), outside.close()]);
});

const open = async (path: string, by = agent) => idOf(await by.ok('tab_open', { url: site.url(path) }));

test("the agent reads the person's draft and navigates, and the draft survives", async () => {
  const theirs = await box.openUserTab(site.url('/mail'));
  const draft = await inTab(box, theirs, 'draft');
  expect(await agent.ok('page_snapshot')).toContain(draft);
  expect(idOf(await agent.ok('page_navigate', { url: site.url('/work') }))).not.toBe(theirs);
  expect((await agent.call('page_reload', { tabId: theirs })).text).toMatch(/^USER_DENIED/);
  expect((await agent.call('tab_close', { tabId: theirs })).text).toMatch(/^USER_DENIED/);
  expect(await inTab(box, theirs, 'draft')).toBe(draft);
  expect(await chromeTab(box, theirs)).toMatchObject({ active: true, groupId: -1 });
});

test('the person opens a tab between two calls, and each keeps their own', async () => {
  const mine = await open('/work');
  const theirs = await box.openUserTab(site.url('/work?theirs'));
  await agent.ok('page_click', { selector: '#mark' });
  expect([await inTab(box, mine, 'title'), await inTab(box, theirs, 'title')]).toEqual(['Marked', 'Work']);
  expect(await box.activeTabUrl()).toBe(site.url('/work?theirs'));
  await agent.ok('tab_focus', { tabId: mine });
  expect(await box.activeTabUrl()).toBe(site.url('/work'));
});

test("a tab that a click opens joins the session's group, and the person's tab stays in front", async () => {
  const mine = await open('/work');
  await box.openUserTab(site.url('/mail'));
  const help = Number((await agent.ok('page_click', { selector: '#tab' })).match(/New tab (\d+), yours/)?.[1]);
  expect(await agent.ok('page_text', { tabId: help })).toContain('Help text');
  await expect.poll(() => box.activeTabUrl()).toBe(site.url('/mail'));
  const { groupId } = await chromeTab(box, mine);
  await expect.poll(async () => (await chromeTab(box, help)).groupId).toBe(groupId);
  expect((await box.evaluate((id) => chrome.tabGroups.get(id), groupId)).title).toMatch(/\w/);

  await agent.ok('tab_close', { tabId: help });
  expect(await agent.ok('page_snapshot')).toContain('button "Mark"');
  expect((await agent.call('page_snapshot', { tabId: help })).text).toMatch(/^TAB_NOT_FOUND/);
});

test("a sign-in popup is the session's, and its origin is gated", async () => {
  await open('/work');
  const reply = await agent.ok('page_click', { selector: '#popup' });
  const popup = Number(reply.match(/New tab (\d+), yours/)?.[1]);
  expect(reply).toContain(`${outside.origin} (not approved)`);
  await expect.poll(async () => (await chromeTab(box, popup)).url).toBe(outside.url('/private-path'));
  const { text } = await agent.call('page_text', { tabId: popup });
  expect(text).toMatch(/^SITE_NOT_ALLOWED/);
  const list = await agent.ok('tab_list');
  expect(list).toContain(`${popup} ${outside.origin} yours`);
  expect(reply + text + list).not.toMatch(/private/i);
  await box.evaluate((id) => chrome.tabs.remove(id), popup);
});

test("another session's tab is refused, also after the worker restarts, until that session ends", async () => {
  const other = await connectMcp(box);
  const tabId = await open('/work', other);
  await other.ok('page_click', { selector: '#mark' });
  for (const tool of ['page_snapshot', 'tab_close', 'page_reload', 'cookie_get']) {
    expect((await agent.call(tool, { tabId })).text).toMatch(/^TAB_OWNED/);
  }
  await box.stopWorker();
  expect((await agent.call('page_navigate', { tabId, url: site.url('/help') })).text).toMatch(/^TAB_OWNED/);
  await other.ok('page_click', { selector: '#mark' });
  expect(await isDebugged(box, tabId)).toBe(true);

  await other.close();
  await expect.poll(() => isDebugged(box, tabId), { timeout: 10_000 }).toBe(false);
  await expect.poll(async () => (await agent.call('page_snapshot', { tabId })).text).toContain('button "Mark"');
  expect(await inTab(box, tabId, 'title')).toBe('Marked');
});

test.each([
  ['the tab is taken back', (tabId: number) => box.request('take_back', { tabId }), async () => {}],
  ['the site is forgotten', () => box.setSite(site.origin, null), () => box.setSite(site.origin, 'act')],
  [
    'cdpMode is turned off',
    () => box.request('policy_restrict', { patch: { cdpMode: false } }),
    () => box.setPolicy({ cdpMode: true }),
  ],
  ['the kill switch is thrown', () => box.request('stop', {}), async () => {}],
])('the debugger is let go when %s', async (_, revoke, restore) => {
  const tabId = await open('/work');
  expect(await isDebugged(box, tabId)).toBe(false);
  await agent.ok('page_click', { selector: '#mark' });
  expect(await isDebugged(box, tabId)).toBe(true);
  await revoke(tabId);
  await expect.poll(() => isDebugged(box, tabId), { timeout: 10_000 }).toBe(false);
  await restore();
});
