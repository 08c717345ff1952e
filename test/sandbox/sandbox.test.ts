import { execFile, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { createBroker } from '@genkan/node';
import { listConnectedBrowsers } from '@genkan/node/admin';
import { findChromium, startSandbox } from 'genkan/testing';
import { expect, onTestFinished, test } from 'vitest';
import { CLI, ROOT, serve } from '../support/index.js';

const processesIn = (folder) =>
  execFileSync('ps', ['-A', '-ww', '-o', 'args='], { encoding: 'utf8' })
    .split('\n')
    .filter((line) => line.includes(folder));

test('a sandbox starts paired without asking, survives a restart, and leaves nothing behind', async () => {
  const site = await serve({ '/': '<h1>Porch</h1>' });
  onTestFinished(site.close);
  await using box = await startSandbox({ sites: { [site.url('/any/page')]: 'act' }, policy: { cdpMode: true } });
  await using broker = await createBroker({ home: box.home });

  const tabId = await box.openUserTab(site.url());
  expect(await box.activeTabUrl()).toBe(site.url());
  const targets = await box.evaluate(() => chrome.debugger.getTargets());
  expect(targets.find((target) => target.tabId === tabId).attached).toBe(false);
  expect((await broker.session().call('page_text')).text).toContain('Porch');

  await box.setPolicy({ confirmGraceMs: 90_000 });
  expect(await box.activeTabUrl()).toBe(site.url());

  const hosts = () => listConnectedBrowsers(box.home).map(({ pid }) => pid);
  const [firstHost] = hosts();
  await box.stopWorker();
  await expect.poll(hosts, { timeout: 20_000 }).toSatisfy(([pid]) => pid !== undefined && pid !== firstHost);

  await box.restartBrowser();
  await expect.poll(() => broker.browsers).toHaveLength(1);
  const session = broker.session();
  await session.call('tab_open', { url: site.url() });
  expect(await box.view()).toMatchObject({
    policy: { cdpMode: true, confirmGraceMs: 90_000 },
    sites: [{ origin: site.origin, level: 'act' }],
  });

  await box.addProfile();
  await expect.poll(async () => (await session.call('list_browsers')).browsers).toHaveLength(2);
  expect(box.prompts).toEqual([]);

  const folder = dirname(box.home);
  expect(processesIn(folder)).not.toEqual([]);
  await box.close();
  expect(existsSync(folder)).toBe(false);
  await expect.poll(() => processesIn(folder), { timeout: 10_000 }).toEqual([]);
});

test('a program that is killed leaves no browser and no folder', async () => {
  const script = `import { startSandbox } from 'genkan/testing'; console.log((await startSandbox()).home);`;
  const program = spawn(process.execPath, ['--input-type=module'], { cwd: ROOT, stdio: ['pipe', 'pipe', 'inherit'] });
  program.stdin.end(script);
  const folder = dirname(String((await once(program.stdout, 'data'))[0]).trim());
  expect(existsSync(folder)).toBe(true);
  program.kill('SIGKILL');
  await expect.poll(() => processesIn(folder), { timeout: 20_000, interval: 250 }).toEqual([]);
  expect(existsSync(folder)).toBe(false);
});

test('an onPrompt that throws refuses the call, and fails the close', async () => {
  const site = await serve();
  onTestFinished(site.close);
  const box = await startSandbox({ onPrompt: () => Promise.reject(new Error('Unexpected prompt')) });
  await using broker = await createBroker({ home: box.home });
  await expect(broker.session().call('tab_open', { url: site.url() })).rejects.toMatchObject({
    code: 'SITE_NOT_ALLOWED',
  });
  await expect(box.close()).rejects.toThrow('Unexpected prompt');
  expect(site.requests).toEqual([]);
});

test('bad options name what is wrong', async () => {
  await expect(startSandbox({ sites: { 'file:///etc': 'ask' } })).rejects.toThrow('not an http(s) address');
  await expect(startSandbox({ policy: { cdp: true } })).rejects.toThrow('cdp');
  await expect(startSandbox({ extension: ROOT })).rejects.toThrow('manifest.json');
  await expect(startSandbox({ env: { GENKAN_CHROMIUM: process.execPath } })).rejects.toThrow('did not start');
  expect(() => findChromium({ GENKAN_CHROMIUM: ROOT })).toThrow('not a program');
});

test.runIf(process.platform === 'linux')('a visible browser without a display is refused', async () => {
  const env = { DISPLAY: undefined, WAYLAND_DISPLAY: undefined };
  await expect(startSandbox({ headless: false, env })).rejects.toThrow('needs a display');
});

test('the demo plays to its end, and writes nothing in the person’s home', async () => {
  const home = await mkdtemp(join(tmpdir(), 'genkan-person-'));
  onTestFinished(() => rm(home, { recursive: true }));
  const env = { PATH: process.env.PATH, HOME: home, GENKAN_CHROMIUM: findChromium() };
  const { stdout } = await promisify(execFile)(process.execPath, [CLI, 'demo'], { env });
  expect(stdout).toMatch(/action prompt:.*Place order.*Your API key.*SITE_NOT_ALLOWED.*BRIDGE_KILLED/s);
  expect(await readdir(home)).toEqual([]);
});
