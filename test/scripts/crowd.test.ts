import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildExtension } from '@genkan/extension-kit/build';
import { afterAll, expect, test } from 'vitest';
import { shopsForFile } from '../gate/shop.js';
import { bundle } from '../support/index.js';
import { tools } from './crowd.js';

const folder = mkdtempSync(join(tmpdir(), 'genkan-crowd-'));
afterAll(() => rmSync(folder, { recursive: true }));
const worker = join(folder, 'worker.js');
writeFileSync(
  worker,
  await bundle(`import { createBridge } from '@genkan/extension-kit';
    import { tools } from ${JSON.stringify(join(import.meta.dirname, 'crowd.js'))};
    createBridge({ tools });`),
);
const world = shopsForFile({
  extension: await buildExtension({ name: 'Crowd', tools, worker, outDir: join(folder, 'out') }),
});

test('a page runs more scripts than Chrome gives it worlds, and the agent is told when too many have grants', async () => {
  const list = async () => (await world.session.call('page_tools', {})).text;
  const shop = await world.enter('read');
  await expect.poll(async () => (await list()).match(/^\w+\/here/gm), { timeout: 20_000 }).toHaveLength(35);
  await world.session.call('page_navigate', { url: shop.url('/next') });
  expect(await list()).toContain('is not running in this page. Its scripts need 11 worlds and Chrome gives 10');
});
