import { execFile } from 'node:child_process';
import { cp, mkdir, mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT } from '../support/index.js';

const INSTALL = ['install', '--prefer-offline', '--no-audit', '--no-fund'];

// Builds the example extension, and calls it through all four packages.
const PROGRAM = `
  import { createBroker } from '@genkan/node';
  import { startSandbox } from 'genkan/testing';
  const box = await startSandbox({ extension: 'custom-extension/dist' });
  const broker = await createBroker({ home: box.home });
  await broker.session().call('tab_list');
  console.log(broker.tools.map(({ name }) => name).join(' '));
  await broker.close();
  await box.close();`;

const readJson = async (...path) => JSON.parse(await readFile(join(ROOT, ...path), 'utf8'));

async function run(cwd, command, ...args) {
  // As from a terminal: no display, and none of what `npm test` tells its own scripts.
  const env = Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache)$)|DISPLAY|WAYLAND|NODE_ENV)/.test(name),
  );
  return (await promisify(execFile)(command, args, { cwd, env: Object.fromEntries(env) })).stdout;
}

async function emptyProject() {
  const folder = await mkdtemp(join(tmpdir(), 'genkan-install-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  await writeFile(join(folder, 'package.json'), '{ "type": "module" }');
  return folder;
}

async function expectToWork(project) {
  await cp(join(ROOT, 'examples/custom-extension'), join(project, 'custom-extension'), { recursive: true });
  await writeFile(join(project, 'program.js'), PROGRAM);
  await run(join(project, 'custom-extension'), process.execPath, 'build.js');
  expect(await run(project, process.execPath, 'program.js')).toContain('mail_archive');
  expect(await run(project, 'npx', '--no', 'genkan', 'demo')).toContain('SITE_NOT_ALLOWED');
}

test('the repository, installed as one package, depends on all that its packages do', async () => {
  const root = await readJson('package.json');
  for (const workspace of root.workspaces) {
    const { dependencies } = await readJson(workspace, 'package.json');
    for (const [name, range] of Object.entries(dependencies)) {
      expect(root.dependencies[name], name).toBe(
        name.startsWith('@genkan/') ? `file:packages/${name.slice(8)}` : range,
      );
    }
  }
});

test('the packed tarballs work in an empty folder', { timeout: 180_000 }, async () => {
  const project = await emptyProject();
  const packs = join(project, 'packs');
  await mkdir(packs);
  // Other tests are running what is built, so it is not built again.
  await run(ROOT, 'npm', 'pack', '--workspaces', '--ignore-scripts', '--pack-destination', packs);
  await run(project, 'npm', ...INSTALL, ...(await readdir(packs)).map((name) => join(packs, name)));
  await expectToWork(project);
});

// It installs and builds the whole workspace once more, so only `npm run test:install` runs it. It takes the last commit.
test.runIf(process.env.MODE === 'install')('a git URL works in an empty folder', { timeout: 600_000 }, async () => {
  const project = await emptyProject();
  await run(project, 'npm', ...INSTALL, `git+${pathToFileURL(ROOT)}`);
  await expectToWork(project);
});
