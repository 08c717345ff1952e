import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { LIMITS } from '@genkan/core';
import { openTrustStore } from '@genkan/node';
import { build } from 'esbuild';
import * as fc from 'fast-check';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { CLI, ROOT } from '../support/paths.js';
import { household, tempHome } from './support/home.js';

const run = promisify(execFile);
const folder = mkdtempSync(join(tmpdir(), 'genkan-'));
const writer = join(folder, 'writer.mjs');

// Bundled, because it is started more than 200 times.
beforeAll(async () => {
  symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'));
  const entryPoints = [join(ROOT, 'test/trust/support/writer.ts')];
  await build({
    entryPoints,
    outfile: writer,
    bundle: true,
    minify: true,
    format: 'esm',
    platform: 'node',
    external: ['koffi', '@napi-rs/keyring'],
  });
});
afterAll(() => rmSync(folder, { recursive: true }));

const write = (job, home, name, count) => run(process.execPath, [writer, job, home, name, count]);

test('200 SIGKILLs in the middle of writes tear nothing, and lose nothing that was acknowledged', {
  timeout: 180_000,
}, async () => {
  async function lane(seed) {
    const trust = openTrustStore({ home: tempHome() });
    const acknowledged = [];
    for (const [round, delay] of (await fc.sample(fc.nat(8), { numRuns: 100, seed })).entries()) {
      const child = spawn(process.execPath, [writer, 'restrict', trust.home, round, 10_000]);
      const lines = createInterface(child.stdout).on('line', (line) => acknowledged.push(line));
      await once(lines, 'line');
      await sleep(delay);
      child.kill('SIGKILL');
      await once(child, 'close');
      const { damage, policy } = trust.read();
      const stored = new Set(policy.disabledTools);
      expect({ damage, lost: acknowledged.filter((name) => !stored.has(name)) }).toEqual({ damage: null, lost: [] });
    }
    await trust.restrict({ type: 'kill' });
    expect(readdirSync(trust.home).sort()).toEqual(['audit.log', 'trust.json', 'trust.lock']);
  }
  await Promise.all([lane(1), lane(2)]);
});

test('8 writers at once lose no change, and a reader never sees half a record', async () => {
  const trust = openTrustStore({ home: tempHome() });
  const damage = [];
  onTestFinished(trust.watch((state) => state.damage && damage.push(state.damage)));
  await Promise.all(Array.from({ length: 8 }, (_, name) => write('restrict', trust.home, name, 40)));
  expect(trust.read().policy.disabledTools).toHaveLength(320);
  expect(trust.audit.read()).toHaveLength(320);
  expect(damage).toEqual([]);
});

test('when no file can grow, a change fails whole, and a kill still lands', async () => {
  const { trust, home } = await household();
  const before = trust.read();
  const starved = ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, CLI];
  const genkan = (...args) => run('/bin/sh', [...starved, ...args], { env: { GENKAN_HOME: home } });
  await expect(genkan('lang', 'set', 'zh_CN')).rejects.toThrow('could not be written');
  await genkan('kill');
  expect(trust.read()).toEqual({ ...before, killed: true });
});

test('when no file can be written, a host that fails to listen leaves none behind', async () => {
  const home = tempHome();
  const program = `import { listenBridge } from '@genkan/node';
    await listenBridge({ home: process.argv[1], onConnection() {} });`;
  const starved = ['-c', 'ulimit -f 0; exec "$@"', 'sh', process.execPath, '--input-type=module', '-e', program, home];
  await expect(run('/bin/sh', starved, { cwd: ROOT })).rejects.toThrow('EFBIG');
  expect(readdirSync(join(home, 'run'))).toEqual([]);
});

test('4 writers of the audit log lose no record across a rotation, and neither does a follower', async () => {
  const { audit, home } = openTrustStore({ home: tempHome() });
  let followed = 0;
  onTestFinished(audit.follow(() => followed++));
  audit.record({ kind: 'first' });
  await expect.poll(() => followed).toBe(1);
  const each = Math.ceil(LIMITS.auditFileBytes / 4 / 900);
  await Promise.all(['a', 'b', 'c', 'd'].map((name) => write('audit', home, name, each)));
  expect(readdirSync(home)).toContain('audit.log.1');
  expect(new Set(audit.read().map(({ kind }) => kind)).size).toBe(4 * each + 1);
  await expect.poll(() => followed).toBe(4 * each + 1);
});

test.runIf(process.platform === 'linux')('the key lives in a real Secret Service, until it is revoked', async () => {
  const [home, desktop] = [tempHome(), tempHome()];
  const session = `
    printf secret | gnome-keyring-daemon --foreground --unlock --components=secrets >/dev/null & daemon=$!
    trap 'kill $daemon' EXIT
    for try in $(seq 200); do
      dbus-send --session --print-reply --dest=org.freedesktop.DBus / org.freedesktop.DBus.NameHasOwner string:org.freedesktop.secrets | grep -q true && break
      sleep 0.05
    done
    "$@"`;
  const env = { PATH: process.env.PATH, HOME: desktop, XDG_RUNTIME_DIR: desktop };
  const { stdout } = await run(
    'dbus-run-session',
    ['--', 'sh', '-c', session, 'sh', process.execPath, writer, 'key', home],
    { env },
  );
  expect(JSON.parse(stdout)).toEqual({ store: 'os', storedBefore: true, storedAfter: false });
  expect(readdirSync(home).filter((name) => name.startsWith('host-key'))).toEqual([]);
});

test.runIf(process.platform === 'linux')(
  'without a Secret Service the failure is reported, and no file takes its place',
  async () => {
    const home = tempHome();
    const env = { DBUS_SESSION_BUS_ADDRESS: `unix:path=${home}/no-bus` };
    await expect(run(process.execPath, [writer, 'key', home], { env })).rejects.toThrow('--file-store');
    expect(readdirSync(home)).toEqual([]);
  },
);
