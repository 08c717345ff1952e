import { expect, test } from 'vitest';
import { shopsForFile } from './shop.js';

const world = shopsForFile();

test('going back to a site that is no longer approved tells nothing of its page', async () => {
  const [first, second] = [await world.shop('read'), await world.shop('read')];
  await world.session.call('tab_open', { url: `${first.origin}/next` });
  await world.session.call('page_navigate', { url: second.origin });
  await world.box.setSite(first.origin, null);
  const replies = [await world.session.dispatch('page_back'), await world.session.dispatch('page_text')];
  expect(replies[0].content[0].text).toMatch(/^SITE_NOT_ALLOWED/);
  expect(JSON.stringify(replies)).not.toMatch(/next page|"Next|\/next/);
});

test('a content script finds no trust state in any storage that it can reach', async () => {
  const { tabId } = await world.enter('read');
  const [{ result }] = await world.box.evaluate(
    (tabId) =>
      chrome.scripting.executeScript({
        target: { tabId },
        func: async () => ({
          databases: await indexedDB.databases(),
          local: await chrome.storage.local.get().catch(() => ({})),
          session: await chrome.storage.session.get().catch(() => ({})),
        }),
      }),
    tabId,
  );
  expect(result).toEqual({ databases: [], local: {}, session: {} });
  expect(await world.box.evaluate(() => indexedDB.databases())).toContainEqual({ name: 'genkan', version: 1 });
});
