import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { tokenAnchor } from '@genkan/node/admin';
import { expect, test } from 'vitest';
import { shopsForFile } from './shop.js';

const world = shopsForFile();
const { outcome, kinds, answer } = world;

test('a declined site is never requested', async () => {
  const shop = await world.shop();
  expect(await outcome('tab_open', { url: shop.origin })).toBe('SITE_NOT_ALLOWED');
  expect(world.box.prompts).toEqual([
    { kind: 'site', text: expect.stringContaining(shop.origin.replace('http://', '')) },
  ]);
  expect(shop.requests).toEqual([]);
  // The navigation block would stop the request too, but only in a tab that should never have opened.
  expect((await world.session.call('tab_list')).tabs.filter(({ owner }) => owner === 'you')).toEqual([]);
});

test('five parallel calls to a new site are one prompt', async () => {
  const shop = await world.shop();
  answer('allow');
  const outcomes = await Promise.all([1, 2, 3, 4, 5].map((n) => outcome('tab_open', { url: shop.url(`/?${n}`) })));
  expect([outcomes, kinds()]).toEqual([Array(5).fill('ok'), ['site']]);
});

test('a site at read can be read and its links followed, and nothing else', async () => {
  const shop = await world.enter('read');
  answer('allow');
  expect(await outcome('page_fill', { selector: '#note', value: 'x' })).toBe('SITE_NOT_ALLOWED');
  expect(await outcome('page_click', { selector: '#buy' })).toBe('SITE_NOT_ALLOWED');
  expect(await outcome('page_click', { selector: '#next' })).toBe('ok');
  expect((await world.session.call('page_text', {})).text).toContain('The next page');
  expect([kinds(), shop.bought]).toEqual([[], []]);
});

test('a task of 50 actions on a site that the person trusts costs one prompt, across a browser restart', async () => {
  const shop = await world.shop();
  answer('always');
  for (const restart of [true, false]) {
    await world.session.call('tab_open', { url: shop.origin });
    for (let action = 0; action < 25; action++) await world.session.call('page_click', { selector: '#buy' });
    if (restart) await world.box.restartBrowser();
    await expect.poll(() => world.broker.browsers).toHaveLength(1);
  }
  expect([kinds(), shop.bought.length]).toEqual([['site'], 50]);
});

test("the allowlist follows Chrome's own settings", async () => {
  const shop = await world.enter('act');
  expect(await outcome('page_snapshot', {})).toBe('ok');
  await world.box.withdrawSiteAccess(shop.origin);
  await expect.poll(() => outcome('page_snapshot', {})).toBe('SITE_NOT_ALLOWED');
  const { sites, policy } = await world.box.view();
  expect([...sites.map(({ origin }) => origin), ...policy.trustedSites]).not.toContain(shop.origin);
});

test("an act in a frame gets the gate of the frame's site, not the page's", async () => {
  const [outer, inner] = [await world.shop('act'), await world.shop('read')];
  outer.routes['/'] = `<iframe src="${inner.origin}"></iframe>`;
  await world.session.call('tab_open', { url: outer.origin });
  await world.session.call('page_wait_for', { selector: '#buy' });
  expect(await outcome('page_click', { selector: '#buy' })).toBe('SITE_NOT_ALLOWED');
  await world.box.setSite(inner.origin, 'ask');
  expect(await outcome('page_click', { selector: '#buy' })).toBe('USER_DENIED');
  expect(inner.bought).toEqual([]);
});

test('lowering a site while its prompt is open overrules the approval', async () => {
  const shop = await world.enter('ask');
  world.box.onPrompt = async () => {
    await world.box.setSite(shop.origin, 'read');
    return 'allow';
  };
  expect([await outcome('page_click', { selector: '#buy' }), shop.bought]).toEqual(['SITE_NOT_ALLOWED', []]);
});

test('a client that was paired elsewhere is served only once this browser accepts it', async () => {
  const token = 'a token that was paired in a terminal';
  await world.box.grant({ type: 'client_pair', name: 'elsewhere', anchor: tokenAnchor(token) });
  const program = `const broker = await (await import('@genkan/node')).createBroker();
    console.log((await broker.session().dispatch('tab_list', {})).content[0].text);`;
  const env = { GENKAN_HOME: world.box.home, GENKAN_CLIENT_TOKEN: token };
  const listTabs = async () =>
    (await promisify(execFile)(process.execPath, ['--input-type=module', '-e', program], { env })).stdout;
  expect(await listTabs()).toMatch(/^CLIENT_NOT_PAIRED/);
  world.box.onPrompt = async () => {
    const { id } = (await world.box.view()).clients.find(({ accepted }) => !accepted);
    await world.box.request('client_accept', { id });
    return new Promise(() => {});
  };
  expect(await listTabs()).toContain('about:blank');
  expect(kinds()).toEqual(['client', 'client']);
});

test('a content script gains nothing from the router', async () => {
  const shop = await world.enter('read');
  const [{ result }] = await world.box.evaluate(
    (tabId) =>
      chrome.scripting.executeScript({
        target: { tabId },
        func: async () => {
          const port = chrome.runtime.connect({ name: 'genkan-view' });
          const view = new Promise((resolve) => {
            port.onMessage.addListener(() => resolve('leaked'));
            port.onDisconnect.addListener(() => resolve('closed'));
          });
          const reply = await chrome.runtime.sendMessage({
            screen: 'site_set',
            params: { origin: location.origin, level: 'ask' },
          });
          return [await view, reply.error?.code];
        },
      }),
    shop.tabId,
  );
  expect(result).toEqual(['closed', 'USER_DENIED']);
  expect((await world.box.view()).sites).toContainEqual({ origin: shop.origin, level: 'read' });
});

test('a grant that is accepted in its prompt takes effect, and is recorded as accepted', async () => {
  answer('allow');
  await world.box.grant({ type: 'policy_set', patch: { confirmGraceMs: 90_000 } });
  const lastRecord = async () => (await world.box.request('ring_read', {})).at(-1);
  await expect.poll(kinds, { timeout: 10_000 }).toEqual(['policy']);
  await expect.poll(lastRecord, { timeout: 10_000 }).toMatchObject({ kind: 'prompt_answered', outcome: 'allow' });
  expect((await world.box.view()).policy.confirmGraceMs).toBe(90_000);
});

test('a relaxation made elsewhere waits for the person in this browser', async () => {
  const shop = await world.enter('ask');
  await world.box.grant({ type: 'policy_set', patch: { confirmHighRiskClick: false } });
  await expect.poll(kinds, { timeout: 10_000 }).toEqual(['policy']);
  expect(await outcome('page_click', { selector: '#buy' })).toBe('USER_DENIED');
  await world.box.request('grants_accept', { digest: (await world.box.view()).pending.digest });
  expect(await outcome('page_click', { selector: '#buy' })).toBe('ok');
  expect([kinds(), shop.bought]).toEqual([['policy', 'action'], ['buy']]);
});
