import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildExtension } from '@genkan/extension-kit/build';
import { afterAll, expect, test } from 'vitest';
import { tools } from './extension/lone-tool.js';
import { shopsForFile } from './shop.js';

const outDir = mkdtempSync(join(tmpdir(), 'genkan-extension-'));
afterAll(() => rmSync(outDir, { recursive: true }));
const worker = join(import.meta.dirname, 'extension/lone-worker.js');
const world = shopsForFile({ extension: await buildExtension({ name: 'Lone', tools, worker, outDir }) });

/** A tab of the person's. `onLastLook` runs once a call has been approved, while its target is inspected again. */
async function personsTab() {
  const shop = await world.shop('ask');
  const tabId = await world.box.openUserTab(shop.url());
  world.answer('allow');
  return {
    tabId,
    bought: shop.bought,
    buy: async (session = world.session) => (await session.dispatch('buy', { tabId })).content[0].text,
    onLastLook(meanwhile) {
      let looks = 0;
      shop.routes['/inspected'] = async (_, response) => {
        if (++looks === 2) await meanwhile();
        response.end();
      };
    },
  };
}

test('an extension with none of the standard tools works, and the first of two sessions gets the tab', async () => {
  const tab = await personsTab();
  await using rival = world.broker.session();
  tab.onLastLook(() => tab.buy(rival));
  expect([await tab.buy(), tab.bought]).toEqual([expect.stringMatching(/^TAB_OWNED/), ['buy']]);
});

test.each(['while its prompt is open', 'just after its approval'])(
  'a call does not run in a tab that is taken back %s',
  async (when) => {
    const tab = await personsTab();
    expect(await tab.buy()).toBe('200');
    const takeBack = () => world.box.request('take_back', { tabId: tab.tabId });
    if (when.startsWith('just')) tab.onLastLook(takeBack);
    else world.box.onPrompt = () => takeBack().then(() => 'allow');
    expect([await tab.buy(), tab.bought]).toEqual([
      expect.stringMatching(/^USER_DENIED: The person took back/),
      ['buy'],
    ]);
  },
);
