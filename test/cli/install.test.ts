import { execFileSync, spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { REFERENCE_EXTENSION } from '@genkan/core';
import { nativeHostName } from '@genkan/core/protocol';
import { openTrustStore } from '@genkan/node';
import { expect, test } from 'vitest';
import { CLI } from '../support/paths.js';
import { type Machine, newMachine } from './machine.js';

const manifestIn = (profile: string) =>
  join(profile, 'NativeMessagingHosts', `${nativeHostName(REFERENCE_EXTENSION.id)}.json`);

/** What a browser does with a manifest, in the environment of a desktop session. */
function startHost(profile: string, env = {}) {
  const { path, allowed_origins } = JSON.parse(readFileSync(manifestIn(profile), 'utf8'));
  const { status, stdout } = spawnSync(path, allowed_origins, { env: { PATH: '', ...env }, cwd: '/', input: '' });
  return { status, greeting: stdout.length ? JSON.parse(stdout.subarray(4).toString()).type : undefined };
}
const ANSWERS = { status: 0, greeting: 'host_hello' };

const failures = (machine: Machine, ...args: string[]) =>
  machine.json('doctor', ...args).checks.filter(({ status }) => status === 'fail');

/** Takes the defaults, declines trusted input, and leaves the browser's part for later. */
async function setUp(machine: Machine, agents = false) {
  const terminal = machine.terminal(['setup', '--file-store']);
  await terminal.waitFor('Turn on trusted input?');
  terminal.write('n');
  if (agents) {
    await terminal.waitFor('Add Genkan to these agents?');
    terminal.write('\r');
  }
  await terminal.waitFor('Waiting for the extension');
  terminal.write('\r');
  expect(await terminal.exited, terminal.output()).toBe(0);
  return terminal.output();
}

test('installed from a read-only npx cache that is then deleted, the host starts with a bare PATH', async () => {
  const machine = newMachine();
  const profile = machine.addBrowser('google-chrome');
  const cache = machine.useNpxCache();
  execFileSync('chmod', ['-R', 'a-w', cache]);
  await setUp(machine);
  execFileSync('chmod', ['-R', 'u+w', cache]);
  rmSync(cache, { recursive: true });

  expect(startHost(profile)).toEqual(ANSWERS);
  expect(startHost(profile, { NODE_OPTIONS: '--require /no/such/file.js' })).toEqual(ANSWERS);
  // The copy has its native modules too: doctor measures a process and takes a file lock.
  machine.command.program = join(machine.home, 'app/genkan.js');
  expect(failures(machine, '--fix')).toEqual([]);
});

test('doctor names a Node that a version manager removed, and --fix mends the host and the agents', async () => {
  const machine = newMachine();
  const profile = machine.addBrowser('chromium');
  const settings = machine.write('.cursor/mcp.json', '{}');
  const node = machine.useOwnNode();
  await setUp(machine, true);
  rmSync(node);
  machine.command.runtime = process.execPath;

  expect(startHost(profile).status).not.toBe(0);
  const { status, stdout } = machine.run(['doctor']);
  expect(status).toBe(1);
  expect(stdout).toContain(`${node} is gone`);
  expect(machine.run(['doctor', '--fix']).status).toBe(0);
  expect(startHost(profile)).toEqual(ANSWERS);
  expect(JSON.parse(readFileSync(settings, 'utf8')).mcpServers.genkan.command).toBe(process.execPath);
});

test('doctor finds a broken program by launching it, and --fix mends that and a damaged installation record', async () => {
  const machine = newMachine();
  const profile = machine.addBrowser('chromium');
  await openTrustStore({ home: machine.home }).mintKey({ store: 'file' });
  expect(failures(machine, '--fix')).toEqual([]);
  const app = join(machine.home, 'app');
  for (const name of readdirSync(app).filter((name) => name.startsWith('host-'))) rmSync(join(app, name));
  expect(failures(machine)).toMatchObject([{ name: 'Host', detail: expect.stringContaining('Cannot find module') }]);

  writeFileSync(join(machine.home, 'installation.json'), '{');
  writeFileSync(manifestIn(profile), '{"path": "/opt/other"}');
  expect(failures(machine).map(({ name }) => name)).toEqual(['Installation', 'Registration (Chromium)']);
  expect(failures(machine, '--fix')).toEqual([]);
  expect(startHost(profile)).toEqual(ANSWERS);
});

test('a damaged trust record is set aside only on a terminal, and the kill switch stays on', async () => {
  const machine = newMachine();
  const record = machine.write('.genkan/trust.json', '{"version": 1, "kil');
  expect(machine.run(['list-clients'])).toMatchObject({ status: 1, stderr: expect.stringContaining('doctor --fix') });
  expect(machine.run(['doctor', '--fix'], 'allow\n').status).toBe(1);
  expect(readFileSync(record, 'utf8')).toBe('{"version": 1, "kil');

  await machine.confirm(['doctor', '--fix']);
  expect(machine.json('status').killed).toBe(true);
  expect(Object.values(machine.files())).toContain('{"version": 1, "kil');
});

test('only Brave is found, and a custom user-data folder is remembered', () => {
  const machine = newMachine();
  const brave = machine.addBrowser('BraveSoftware/Brave-Browser');
  machine.run(['doctor', '--fix']);
  expect(startHost(brave)).toEqual(ANSWERS);
  expect(readdirSync(join(machine.user, '.config'))).toEqual(['BraveSoftware']);

  const custom = join(machine.user, 'work profile');
  machine.run(['doctor', '--fix', '--user-data-dir=~/work profile']);
  rmSync(manifestIn(custom));
  machine.run(['doctor', '--fix']);
  expect(startHost(custom)).toEqual(ANSWERS);
});

test('a Snap and a Flatpak are named, with the way out', () => {
  const machine = newMachine();
  for (const folder of ['snap/chromium', '.var/app/com.brave.Browser']) {
    mkdirSync(join(machine.user, folder), { recursive: true });
  }
  const { status, stdout } = machine.run(['doctor']);
  expect(status).toBe(1);
  expect(stdout).toMatch(/Chromium \(Snap\): .*sandbox.*\n.*\.deb or \.rpm/);
  expect(stdout).toContain('Brave (Flatpak)');
  expect(stdout).toContain('No browser was found');
});

test('the extension has the same id in the package and in the stable copy', () => {
  const machine = newMachine();
  machine.run(['doctor', '--fix']);
  for (const folder of [dirname(CLI), join(machine.home, 'app')]) {
    const { key } = JSON.parse(readFileSync(join(folder, 'extension/manifest.json'), 'utf8'));
    const hex = createHash('sha256').update(key, 'base64').digest('hex').slice(0, 32);
    expect(hex.replace(/./g, (digit) => 'abcdefghijklmnop'[Number.parseInt(digit, 16)])).toBe(REFERENCE_EXTENSION.id);
  }
});

test('setup upgrades when it is run again, and uninstall restores every byte', async () => {
  const machine = newMachine();
  machine.addBrowser('vivaldi');
  machine.write('.config/vivaldi/NativeMessagingHosts/com.example.other.json', '{}');
  machine.write('.claude.json', '{\n  "numStartups": 3\n}');
  machine.write('.codex/config.toml', '# mine\r\nmodel = "x"\r\n');
  machine.write('.config/Code/User/mcp.json', '\uFEFF{\r\n\t// mine\r\n\t"servers": {},\r\n}\r\n');
  machine.write('.config/Claude/claude_desktop_config.json', '{"mcpServers": {oops');
  machine.write('.cursor/argv.json', '{}');
  const before = machine.files();

  const output = await setUp(machine, true);
  expect(output).toMatch(/claude_desktop_config.json was left as it is: line 1/);
  const agents = machine.json('doctor').checks.filter(({ name, status }) => /^Agent/.test(name) && status === 'ok');
  expect(agents).toHaveLength(4);

  const { fingerprint } = machine.json('status');
  const stale = machine.write('.genkan/app/chunk-OLD.js', '');
  machine.write('.genkan/app/genkan.js', '// an earlier release');
  expect(await setUp(machine)).toContain('Upgraded');
  expect(existsSync(stale)).toBe(false);
  expect(failures(machine)).toEqual([]);
  expect(machine.json('status').fingerprint).toBe(fingerprint);

  expect(machine.run(['uninstall']).status).toBe(0);
  expect(machine.files()).toEqual(before);
  expect(existsSync(machine.home)).toBe(false);
});

test("neither installing nor uninstalling touches what is not Genkan's", () => {
  const machine = newMachine();
  machine.env.GENKAN_HOME = join(machine.user, 'project');
  for (const name of ['app/index.js', 'bin/tool', 'run/notes.txt', 'images/cat.png'])
    machine.write(`project/${name}`, 'mine');
  machine.write('.cursor/mcp.json', '{"mcpServers": {"genkan": {"command": "npx", "args": ["genkan"]}}}');
  const profile = machine.addBrowser('chromium');
  const before = machine.files();

  expect(machine.run(['doctor', '--fix']).stdout).toContain("holds files that are not Genkan's");
  writeFileSync(manifestIn(profile), '{"path": "/another/home/bin/genkan-host"}');
  machine.run(['uninstall']);
  expect(readFileSync(manifestIn(profile), 'utf8')).toContain('another');
  rmSync(manifestIn(profile));
  expect(machine.files()).toEqual(before);
});

test('Ctrl+C ends setup at once, and a later run goes on', async () => {
  const machine = newMachine();
  machine.addBrowser('microsoft-edge');
  const terminal = machine.terminal(['setup', '--file-store']);
  await terminal.waitFor('Turn on trusted input?');
  terminal.write('\x03');
  expect(await terminal.exited).toBe(130);
  expect(await setUp(machine)).toContain('Registered with Microsoft Edge');
});

test("doctor --fix leaves a newer Genkan's home as it is", () => {
  const machine = newMachine();
  machine.addBrowser('chromium');
  machine.write('.genkan/trust.json', '{"version":2}');
  machine.write('.genkan/installation.json', '{"version":2}');
  const before = machine.files();
  expect(machine.run(['doctor', '--fix'])).toMatchObject({
    status: 1,
    stdout: expect.stringContaining('Update Genkan'),
  });
  expect(machine.files()).toEqual(before);
});
