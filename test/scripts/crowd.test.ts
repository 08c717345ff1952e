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

test("a script's tools in an approved frame are listed, and gated by that frame's site", async () => {
  const [shop, widget, stranger] = [await world.shop('act'), await world.shop('ask'), await world.shop()];
  const urls = [widget.url('/framed?1'), widget.url('/framed?2'), stranger.url('/framed')];
  for (const site of [widget, stranger]) site.routes['/framed'] = 'A frame';
  shop.routes['/host'] = urls.map((url) => `<iframe src="${url}"></iframe>`).join('');
  await world.session.call('tab_open', { url: shop.url('/host') });
  const lines = async () => (await world.session.call('page_tools', {})).text.match(/^\S+#\d+ in \S+/gm) ?? [];
  await expect.poll(lines).toEqual(Array(2).fill(expect.stringContaining(` in ${widget.origin}`)));
  const names = (await lines()).map((line) => line.split(' ')[0]);
  expect(await world.outcome('page_tool_call', { name: names[0] })).toBe('USER_DENIED');
  expect(world.box.prompts[0].text).toContain(widget.origin);
  await world.box.setSite(widget.origin, 'act');
  const results = await Promise.all(names.map((name) => world.session.call('page_tool_call', { name })));
  expect(results.map(({ text }) => text.split('"')[1]).sort()).toEqual(urls.slice(0, 2));
});
