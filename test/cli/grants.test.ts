import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_POLICY } from '@genkan/core';
import { admit, attestSelf, openTrustStore } from '@genkan/node';
import { anchorId, tokenAnchor } from '@genkan/node/admin';
import { expect, onTestFinished, test } from 'vitest';
import { CLI } from '../support/paths.js';
import { household } from '../trust/support/home.js';
import { newMachine, PHRASE_PROMPT } from './machine.js';

const HASH = 'ab'.repeat(32);
const EXTENSION = 'abcdefghijklmnopabcdefghijklmnop';

async function machineWithKey() {
  const machine = newMachine();
  const trust = openTrustStore({ home: machine.home });
  await trust.mintKey({ store: 'file' });
  return { machine, trust };
}

test('every grant refuses piped stdin before any prompt, and changes nothing', async () => {
  const { machine, trust } = await machineWithKey();
  expect(machine.run(['kill']).status).toBe(0);
  const before = trust.read();
  for (const command of [
    'unkill',
    'pair --reset --file-store',
    `pair-client --name a --hash ${HASH}`,
    'client-cap 20',
    'policy set --page-eval on',
    'policy rollback 0',
    `extension add ${EXTENSION}`,
    'setup',
  ]) {
    const { status, stdout, stderr } = machine.run(command.split(' '), 'allow\n');
    expect({ command, status, stdout }).toEqual({ command, status: 1, stdout: '' });
    expect(stderr).toContain('real terminal');
    expect(stderr).not.toContain(PHRASE_PROMPT);
  }
  expect(trust.read()).toEqual(before);
  expect(before.killed).toBe(true);
});

test('only the phrase releases the kill switch, and the log says how it was released', async () => {
  const machine = newMachine();
  machine.run(['kill']);
  expect((await machine.confirm(['unkill'], 'y')).status).toBe(1);
  expect(machine.json('status').killed).toBe(true);
  expect((await machine.confirm(['unkill'])).status).toBe(0);
  expect(machine.json('status').killed).toBe(false);
  expect(machine.json('audit', '--limit', '1')).toMatchObject([{ kind: 'kill_release', auth: 'tty', surface: 'cli' }]);
});

test('a key goes to a file only by choice, and revoke --all destroys it', async () => {
  const machine = newMachine();
  const withoutStore = await machine.confirm(['pair']);
  expect(withoutStore).toMatchObject({ status: 1, output: expect.stringContaining('--file-store') });
  expect(machine.json('enclave-status').enrolled).toBe(false);

  const { output } = await machine.confirm(['pair', '--file-store']);
  const first = machine.json('enclave-status').fingerprint;
  expect(output).toContain(first);
  await machine.confirm(['pair', '--reset', '--file-store']);
  expect(machine.json('enclave-status').fingerprint).not.toBe(first);

  expect(machine.run(['revoke', '--all']).status).toBe(0);
  expect(readdirSync(machine.home).filter((name) => name.startsWith('host-key'))).toEqual([]);
});

test('clients are paired by hash, token and parent, and revoked by name', async () => {
  const { machine, trust } = await machineWithKey();
  await machine.confirm(['pair-client', '--name', 'My Agent', '--hash', `${HASH.toUpperCase()}  ./agent`]);
  const { output } = await machine.confirm(['pair-client', '--name', 'boxed', '--token']);
  const token = /GENKAN_CLIENT_TOKEN=(\S+)/.exec(output)?.[1] as string;
  await machine.confirm(['pair-client', '--name', 'terminal', '--this-parent']);

  expect(machine.json('list-clients')).toMatchObject([
    { name: 'My Agent', grade: 'hash', program: HASH },
    { name: 'boxed', grade: 'token' },
    { name: 'terminal', grade: 'script', program: expect.stringContaining('python') },
  ]);
  expect(Object.values(machine.files()).join()).not.toContain(token);
  const holder = { ...(await attestSelf()), tokenHash: tokenAnchor(token).tokenHash };
  expect(admit(trust.read(), holder).name).toBe('boxed');

  expect(machine.run(['revoke-client', '--name', 'nobody'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('"My Agent", "boxed"'),
  });
  expect(machine.run(['revoke-client', '--name', 'BOXED']).status).toBe(0);
  expect(() => admit(trust.read(), holder)).toThrow(expect.objectContaining({ code: 'CLIENT_NOT_PAIRED' }));

  await machine.confirm(['client-cap', '20']);
  expect(trust.read().maxClients).toBe(20);
});

test('policy takes values as people type them, restricts freely, and rolls back as a new revision', async () => {
  const { machine, trust } = await machineWithKey();
  mkdirSync(join(machine.user, 'My Files'));
  await machine.confirm([
    ...['policy', 'set', '--cdp-mode', 'Yes', '--page-eval=TRUE', '--confirm-grace-ms', '1.5m'],
    ...['--trusted-sites', 'Example.com, https://mail.example.org/inbox?x=1', '--trusted-sites', 'localhost:3000'],
    '--upload-roots=~/My Files/',
  ]);
  const signed = {
    ...DEFAULT_POLICY,
    cdpMode: true,
    pageEval: true,
    confirmGraceMs: 90_000,
    trustedSites: ['https://example.com', 'https://mail.example.org', 'http://localhost:3000'],
    uploadRoots: [join(machine.user, 'My Files')],
  };
  expect(machine.json('policy', 'show')).toEqual({ revision: 1, policy: signed, restricted: [] });

  expect(machine.run(['policy', 'restrict', '--page-eval', 'off', '--trusted-sites', 'none']).status).toBe(0);
  expect(machine.run(['policy', 'restrict', '--page-eval', 'on']).status).toBe(2);
  expect(trust.read().policy).toEqual({ ...signed, pageEval: false, trustedSites: [] });

  await machine.confirm(['policy', 'rollback']);
  expect(trust.read().policy).toEqual(DEFAULT_POLICY);
  await machine.confirm(['policy', 'rollback', '1']);
  expect(trust.read().policy).toEqual(signed);
  expect(machine.json('policy', 'history').map(({ revision }) => revision)).toEqual([1, 2, 3]);
});

test.each([
  ['policy set --cdp-mode maybe', '--cdp-mode: "maybe" is not on or off'],
  ['policy set --trusted-sites *.example.com', 'Patterns are not supported'],
  ['policy set --upload-roots /no/such/folder', 'is not a folder'],
  ['policy set', 'No field was given'],
  ['audit --limit 1e3', 'is not a whole number'],
  ['extension add genkan', '32 letters'],
  ['doctor --browser firefox', 'Choose from: chrome'],
  ['unkil', 'Did you mean unkill'],
])('`genkan %s` is a usage error', (command, message) => {
  expect(newMachine().run(command.split(' '))).toMatchObject({ status: 2, stderr: expect.stringContaining(message) });
});

test('an added extension gets a manifest that names only its id, and loses it on removal', async () => {
  const { machine } = await machineWithKey();
  const manifest = join(machine.addBrowser('chromium'), `NativeMessagingHosts/dev.genkan.${EXTENSION}.json`);
  expect((await machine.confirm(['extension', 'add', `chrome-extension://${EXTENSION}/`])).status).toBe(0);
  const { allowed_origins, path } = JSON.parse(readFileSync(manifest, 'utf8'));
  expect(allowed_origins).toEqual([`chrome-extension://${EXTENSION}/`]);
  expect(existsSync(path)).toBe(true);
  expect(machine.json('extension', 'list')).toMatchObject([{ builtIn: true }, { id: EXTENSION }]);

  expect(machine.run(['extension', 'remove', EXTENSION]).status).toBe(0);
  expect(existsSync(manifest)).toBe(false);
  expect(machine.json('extension', 'list')).toHaveLength(1);
});

test("a client's name stays text on the terminal, and exact in JSON", async () => {
  const { machine, trust } = await machineWithKey();
  const name = 'a\u001b[2J\u009b\u202e\nok';
  await machine.confirm(['pair-client', '--name', name, '--hash', HASH]);
  trust.audit.record({ kind: 'call', client: name });
  for (const command of ['list-clients', 'list-clients --json', 'audit', 'status', 'doctor', 'revoke-client x']) {
    const { stdout, stderr } = machine.run(command.split(' '));
    expect(stdout + stderr).toContain('a\\u001b[2J\\u009b\\u202e');
    expect((stdout + stderr).replaceAll('\n', '')).not.toMatch(/\p{C}/u);
  }
  expect(machine.json('list-clients')[0].name).toBe(name);
});

test('audit --follow prints what happens next', async () => {
  const { machine, trust } = await machineWithKey();
  const follower = spawn(process.execPath, [CLI, 'audit', '--follow', '--json'], { env: machine.env });
  onTestFinished(() => void follower.kill());
  await once(follower.stdout, 'data');
  const next = once(follower.stdout, 'data');
  await trust.restrict({ type: 'kill' });
  expect(JSON.parse(`${await next}`).kind).toMatch(/kill/);
});

test('lang reads a tag in any spelling', () => {
  const machine = newMachine();
  expect(machine.json('lang')).toEqual({ language: 'auto' });
  machine.run(['lang', 'set', 'zh-tw.UTF-8']);
  expect(machine.json('lang')).toEqual({ language: 'zh_TW' });
});

test.each(['{"version":2,"killed":false}', '{"vers'])('kill does not claim to have stopped the record %s', (record) => {
  const machine = newMachine();
  const path = machine.write('.genkan/trust.json', record);
  expect(machine.run(['kill'])).toMatchObject({ status: 1, stderr: expect.stringMatching(/NOT set.*Press Stop/s) });
  expect(readFileSync(path, 'utf8')).toBe(record);
});

test('a GENKAN_HOME that starts with ~ means the same as it would in a shell', () => {
  const machine = newMachine();
  machine.env.GENKAN_HOME = '~/work ';
  expect(machine.json('status').home).toBe(join(machine.user, 'work'));
});

test('GENKAN_AUDIT_STDERR copies records to stderr, also those that the log cannot take', () => {
  const machine = newMachine();
  expect(machine.run(['kill']).stderr).toBe('');
  machine.env.GENKAN_AUDIT_STDERR = '1';
  expect(JSON.parse(machine.run(['kill']).stderr)).toEqual(machine.json('audit').at(-1));
  machine.env.GENKAN_HOME = join(machine.user, 'other');
  machine.write('other/audit.log/in-the-way', '');
  expect(machine.run(['kill'])).toMatchObject({ status: 0, stderr: expect.stringContaining('"kind":"kill"') });
});

test('tools are disabled under any spelling of their names', () => {
  const machine = newMachine();
  machine.run(['policy', 'restrict', '--disabled-tools', 'Cookie-Get storage_get; my_Tool,page click']);
  expect(machine.json('policy', 'show').policy.disabledTools).toEqual([
    'cookie_get',
    'storage_get',
    'my_Tool',
    'page_click',
  ]);
});

test('a client cannot dodge revocation by the name that it chooses', async () => {
  const { trust, home, grant } = await household();
  const machine = newMachine();
  machine.env.GENKAN_HOME = home;
  const [first, second, third] = ['a', 'b', 'c'].map((letter) => tokenAnchor(letter.repeat(16)));
  await grant({ type: 'client_pair', name: anchorId(second), anchor: first });
  await grant({ type: 'client_pair', name: 'meant', anchor: second });
  await grant({ type: 'client_pair', name: 'un\u200btypable', anchor: third });
  machine.run(['revoke-client', anchorId(second)]);
  machine.run(['revoke-client', String.raw`un\u200btypable`]);
  expect(trust.read().clients).toMatchObject([{ anchor: first }]);
});

test('doctor names a signed policy that was edited by hand', async () => {
  const { home, grant } = await household();
  const machine = newMachine();
  machine.env.GENKAN_HOME = home;
  await grant({ type: 'policy_set', patch: { cdpMode: true } });
  const check = () => machine.json('doctor').checks.find(({ name }) => name === 'Policy');
  expect(check()).toBeUndefined();
  const path = join(home, 'trust.json');
  writeFileSync(path, readFileSync(path, 'utf8').replace('60000', '90000'));
  expect(check()).toMatchObject({ status: 'fail', detail: expect.stringContaining('edited') });
});
