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

test('a relaxation made elsewhere waits for the person in this browser', async () => {
  const shop = await world.enter('ask');
  await world.box.grant({ type: 'policy_set', patch: { confirmHighRiskClick: false } });
  await expect.poll(kinds, { timeout: 10_000 }).toEqual(['policy']);
  expect(await outcome('page_click', { selector: '#buy' })).toBe('USER_DENIED');
  await world.box.request('grants_accept', { digest: (await world.box.view()).pending.digest });
  expect(await outcome('page_click', { selector: '#buy' })).toBe('ok');
  expect([kinds(), shop.bought]).toEqual([['policy', 'action'], ['buy']]);
});
