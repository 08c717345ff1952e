import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { buildExtension } from '@genkan/extension-kit/build';
import { createBroker } from '@genkan/node';
import { startSandbox } from 'genkan/testing';
import { afterAll, afterEach, beforeAll, beforeEach } from 'vitest';
import { ROOT, serve } from '../support/index.js';
import { toolsFor } from './fixture.js';

const PAGES = { '*': '<!doctype html><title>App</title><p>An app' };

/** One browser with the fixture's scripts. They match `site` and `other`, and may fetch from `remote` and `shut`. */
export function scriptsForFile() {
  let folder: string;
  const world = {
    box: undefined,
    broker: undefined,
    session: undefined,
    site: undefined,
    other: undefined,
    remote: undefined,
    shut: undefined,
    /** The text of a reply, or the refusal. */
    call: (name, args = {}, options = {}) => world.session.call(name, args, options).then(({ text }) => text, String),
    /** Opens a tab, and waits until its scripts are bound. */
    async open(path = '/', site = world.site) {
      const { tabId } = await world.session.call('tab_open', { url: site.url(path) });
      await world.call('page_tools');
      return world.tab(tabId);
    },
    /** `tab.app(fn)` runs in the page's world, and `tab.vault(fn)` in that script's. */
    tab(id) {
      const inWorld =
        (where) =>
        async (fn, ...args) => {
          const code = `(async (code) => JSON.stringify(await (${fn})(...${JSON.stringify(args)}) ?? null))()
            .catch((error) => JSON.stringify(error.code ?? String(error)))`;
          const injection = { target: { tabId: id }, js: [{ code }], ...where };
          const [{ result }] = await world.box.evaluate(
            (injection) => chrome.userScripts.execute(injection),
            injection,
          );
          return JSON.parse(result);
        };
      const [vault, reader, bare] = ['vault', 'reader', '.shared'].map((name) =>
        inWorld({ worldId: `genkan.${name}` }),
      );
      return { id, app: inWorld({ world: 'MAIN' }), vault, reader, bare };
    },
    registered: () => world.box.evaluate(() => chrome.userScripts.getScripts()),
  };

  beforeAll(async () => {
    for (const name of ['site', 'other']) world[name] = await serve({ ...PAGES });
    for (const name of ['remote', 'shut']) world[name] = await serve({ ...PAGES }, 'localhost');
    const origins = [world.remote.origin, world.shut.origin];
    folder = await mkdtemp(join(tmpdir(), 'genkan-scripts-'));
    const worker = join(folder, 'worker.js');
    const fixture = JSON.stringify(join(ROOT, 'test/scripts/fixture.js'));
    await writeFile(worker, `import { start } from ${fixture}; start(${JSON.stringify(origins)});`);
    const outDir = join(folder, 'extension');
    const extension = await buildExtension({ name: 'Scripts', tools: toolsFor(origins), worker, outDir });
    world.box = await startSandbox({ extension, sites: { [world.site.origin]: 'act', [world.remote.origin]: 'ask' } });
    world.broker = await createBroker({ home: world.box.home });
  });
  beforeEach(() => {
    world.session = world.broker.session();
  });
  afterEach(async () => {
    await world.session.close();
  });
  afterAll(async () => {
    await world.broker?.close();
    await Promise.all(['box', 'site', 'other', 'remote', 'shut'].map((name) => world[name]?.close()));
    await rm(folder, { recursive: true, force: true });
  });
  return world;
}
