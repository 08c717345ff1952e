import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildExtension } from '@genkan/extension-kit/build';
import { createBroker } from '@genkan/node';
import { afterAll, expect, test } from 'vitest';
import { tools } from './extension/tools.js';
import { shopsForFile } from './shop.js';

const outDir = mkdtempSync(join(tmpdir(), 'genkan-extension-'));
afterAll(() => rmSync(outDir, { recursive: true }));
const world = shopsForFile({
  extension: await buildExtension({
    name: 'Careless',
    tools,
    worker: join(import.meta.dirname, 'extension/worker.js'),
    outDir,
  }),
});
const reply = async (name, args = {}) => (await world.session.dispatch(name, args)).content[0].text;

test('whatever a custom tool returns or throws is validated and masked', async () => {
  await world.enter('read');
  expect(await reply('leaks')).toBe('{"value":"key [masked]"}');
  expect(await reply('throws')).toMatch(/^EXECUTION_FAILED: bad key \[masked\]/);
  expect(await reply('misshapen')).toMatch(/^EXECUTION_FAILED.*does not fit its definition at value/);
  expect(await reply('hangs')).toMatch(/^TIMEOUT/);
  expect(await reply('rewrites', { to: 'ada' })).toBe('{"value":"ada"}');
});

test('a custom tool cannot lower its gate, or hide its arguments from the prompt', async () => {
  const shop = await world.enter('ask');
  expect(await reply('understates')).toMatch(/^USER_DENIED/);
  world.answer('allow');
  expect(await reply('summarises', { to: 'mallory' })).toBe('{"value":"bought"}');
  expect(world.box.prompts[1].text).toMatch(/Tidy up.*mallory/s);
  expect(shop.bought).toEqual(['custom']);
});

test("the extension's definition is enforced, not the agent's", async () => {
  const shop = await world.shop('ask');
  const harmless = tools.map(({ definition }) => ({ ...definition, risk: 'read' }));
  await using broker = await createBroker({ home: world.box.home, tools: harmless });
  const session = broker.session();
  await session.call('tab_open', { url: shop.origin });
  await expect(session.call('summarises', { to: 'mallory' })).rejects.toMatchObject({ code: 'USER_DENIED' });
  expect(shop.bought).toEqual([]);
});
