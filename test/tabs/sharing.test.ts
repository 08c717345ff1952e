import type { Sandbox } from 'genkan/testing';
import { afterAll, beforeAll, expect, test, vi } from 'vitest';
import { connectMcp, type Mcp, type Site, serve, startHeaded } from '../support/index.js';
import { chromeTab, freeze, idOf, inTab, isDebugged } from './support.js';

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
    '/alert': '<title>Alert</title><button id=alert onclick="alert(1)">Alert</button>',
    '/unsaved':
      '<title>Unsaved</title><button id=edit onclick="onbeforeunload = (e) => e.preventDefault()">Edit</button>',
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
  expect(idOf(await agent.ok('page_navigate', { url: site.url('/work'), tabId: theirs }))).toBeGreaterThan(theirs);
  for (const tool of ['page_reload', 'page_back', 'tab_close']) {
    expect((await agent.call(tool, { tabId: theirs })).text, tool).toMatch(/^USER_DENIED/);
  }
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

test('the person works in another window, and keeps the focus there', async () => {
  await open('/work');
  const theirs = await box.evaluate(
    async (url) => (await chrome.windows.create({ url, focused: true }))?.id as number,
    site.url('/mail?window'),
  );
  await vi.waitFor(async () => expect(await box.activeTabUrl()).toBe(site.url('/mail?window')), 10_000);
  await agent.ok('page_click', { selector: '#tab' });
  await agent.ok('page_navigate', { url: site.url('/help') });
  await open('/help');
  expect(await box.activeTabUrl()).toBe(site.url('/mail?window'));
  await box.evaluate((id) => chrome.windows.remove(id), theirs);
  // Chrome answers while the window is still closing, and would open the next test's tab in it.
  await expect
    .poll(() => box.evaluate(async () => (await chrome.windows.getAll()).map(({ id }) => id)))
    .not.toContain(theirs);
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
  // A call that reaches the old host as it exits is cut off, and rightly not replayed.
  for (const each of [agent, other]) await vi.waitFor(() => each.ok('tab_list'), 20_000);
  expect((await agent.call('page_navigate', { tabId, url: site.url('/help') })).text).toMatch(/^TAB_OWNED/);
  await other.ok('page_click', { selector: '#mark' });
  expect(await isDebugged(box, tabId)).toBe(true);

  await other.close();
  await expect.poll(() => isDebugged(box, tabId), { timeout: 10_000 }).toBe(false);
  await expect.poll(async () => (await agent.call('page_snapshot', { tabId })).text).toContain('button "Mark"');
  expect(await inTab(box, tabId, 'title')).toBe('Marked');
});

test('an open alert does not keep the agent from leaving', async () => {
  const id = await open('/alert');
  expect((await agent.call('page_click', { selector: '#alert' })).text).toContain('alert');
  expect((await agent.call('console_get')).text).toMatch(/^DIALOG_OPEN/);
  expect(await agent.ok('page_navigate', { url: site.url('/help') })).toBe('"Help"');
  expect(await inTab(box, id, 'title')).toBe('Help');
});

test('a page that asks before it is left is reported, and stays until that is answered', async () => {
  const tabId = await open('/unsaved');
  await agent.ok('page_click', { selector: '#edit' });
  expect((await agent.call('tab_close', { tabId })).text).toMatch(/^DIALOG_OPEN/);
  await agent.ok('page_handle_dialog', { action: 'dismiss' });
  expect((await agent.call('page_navigate', { url: site.url('/help') })).text).toMatch(/^DIALOG_OPEN/);
  expect((await chromeTab(box, tabId)).title).toBe('Unsaved');
  await agent.ok('page_handle_dialog', { action: 'accept' });
  await expect.poll(async () => (await chromeTab(box, tabId)).title).toBe('Help');
});

test('a tab that the memory saver discards is listed as it is, stays owned, and reloads when read', async () => {
  const opened = await open('/help');
  await box.openUserTab(site.url('/mail'));
  const tabId = await box.evaluate(async (id) => (await chrome.tabs.discard(id))?.id as number, opened);
  site.requests.length = 0;
  expect(await agent.ok('tab_list')).toContain(`${tabId} ${site.url('/help')} "Help" yours`);
  expect(site.requests).toEqual([]);
  expect(await agent.ok('page_text')).toContain('Help text');
  expect(await chromeTab(box, tabId)).toMatchObject({ discarded: false, active: false });
});

test.each([
  ['page_snapshot', () => ({})],
  ['page_reload', () => ({})],
  ['page_navigate', () => ({ url: site.url('/app') })],
])('after %s wakes a discarded tab, it has its size again and the person has their tab', async (tool, args) => {
  site.routes['/app'] = `<style>@media (max-width: 600px) { button { display: none } }</style>
    <div style="height:100vh;overflow:hidden"><button onclick="textContent = 'Sent'">Send</button></div>`;
  const opened = await open('/app');
  await box.openUserTab(site.url('/mail'));
  await box.evaluate((id) => chrome.tabs.discard(id), opened);
  await agent.ok(tool, args());
  expect(await agent.ok('page_snapshot')).toContain('button "Send"');
  expect(await agent.ok('page_click', { selector: 'button' })).toContain('Sent');
  expect(await box.activeTabUrl()).toBe(site.url('/mail'));
});

test.each([
  ['page_click', { selector: 'button' }, 'Sent'],
  ['page_back', {}, 'Help'],
  ['cookie_get', {}, 'flavour'],
])('%s works in a tab that Chrome has frozen', async (tool, args, reply) => {
  site.routes['/still'] =
    `<button onclick="textContent = 'Sent'">Send</button><script>document.cookie = 'flavour=1'</script>`;
  const tabId = await open('/help');
  await agent.ok('page_navigate', { url: site.url('/still') });
  await box.openUserTab(site.url('/mail'));
  await freeze(box, tabId);
  expect(await agent.ok(tool, args)).toContain(reply);
  expect(await box.activeTabUrl()).toBe(site.url('/mail'));
});

test('a group that the person has collapsed stays so when a tab in it is woken', async () => {
  const tabId = await open('/help');
  await box.openUserTab(site.url('/mail'));
  await expect.poll(async () => (await chromeTab(box, tabId)).groupId).not.toBe(-1);
  const { groupId } = await chromeTab(box, tabId);
  await box.evaluate((groupId) => chrome.tabGroups.update(groupId, { collapsed: true }), groupId);
  await freeze(box, tabId);
  expect(await agent.ok('page_text')).toContain('Help text');
  expect(await box.evaluate((groupId) => chrome.tabGroups.get(groupId), groupId)).toMatchObject({ collapsed: true });
});

test.each([
  ['closed', (id: number) => box.evaluate((id) => chrome.tabs.remove(id), id)],
  ['discarded', (id: number) => box.evaluate((id) => chrome.tabs.discard(id), id)],
  ['crashed', (id: number) => box.evaluate((tabId) => void chrome.debugger.sendCommand({ tabId }, 'Page.crash'), id)],
])('a click neither hangs nor is reported as done if its tab is %s meanwhile', async (_, strike) => {
  // The press holds the page up for good, so no click follows it.
  site.routes['/stuck'] =
    `<button onpointerdown="with (new XMLHttpRequest()) open('GET', '/never', false), send()">Pay</button>`;
  const pressed = new Promise((resolve) => {
    site.routes['/never'] = resolve;
  });
  const tabId = await open('/stuck');
  const reply = agent.call('page_click', { selector: 'button' });
  await pressed;
  await strike(tabId);
  expect((await reply).text).toMatch(/^The input was sent, but|^(STALE_REF|EXECUTION_FAILED).*may have acted already/);
  await expect.poll(() => isDebugged(box, tabId)).toBe(false);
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
