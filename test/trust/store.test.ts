import {
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_POLICY, LIMITS } from '@genkan/core';
import { verifyStatement } from '@genkan/core/protocol';
import { admit, anchorFor, openTrustStore } from '@genkan/node';
import { tokenAnchor } from '@genkan/node/admin';
import { afterEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { CLI } from '../support/paths.js';
import { runInPty } from '../support/pty.js';
import { household, refusal, tempHome } from './support/home.js';

const anchor = tokenAnchor('a token for the tests of the store');
const identity = { user: '0', pid: 1, program: null, tokenHash: anchor.tokenHash };
const recordIn = (home) => join(home, 'trust.json');
const modeOf = (path) => statSync(path).mode & 0o777;
const keyFiles = (home) => readdirSync(home).filter((name) => name.startsWith('host-key'));

afterEach(() => vi.useRealTimers());

describe('the record', () => {
  test('when missing, pairs nobody, and reading creates nothing', () => {
    const trust = openTrustStore({ home: join(tempHome(), 'new') });
    expect(trust.read()).toMatchObject({ killed: false, clients: [], policy: DEFAULT_POLICY, language: null });
    expect(() => admit(trust.read(), identity)).toThrow('not paired');
    expect(existsSync(trust.home)).toBe(false);
  });

  test('admits by anchor, never by name, and not while killed', async () => {
    const { trust, grant } = await household();
    await grant({ type: 'client_pair', name: 'agent', anchor });
    expect(admit(trust.read(), identity).name).toBe('agent');
    const namesake = tokenAnchor('the token of a namesake');
    expect(() => admit(trust.read(), { ...identity, tokenHash: namesake.tokenHash })).toThrow('not paired');
    const both = await grant({ type: 'client_pair', name: 'agent', anchor: namesake });
    expect(both.clients.map(({ name }) => name)).toEqual(['agent', 'agent 2']);
    const replaced = await grant({ type: 'client_pair', name: 'agent 2', anchor, replace: true });
    expect(replaced.clients).toMatchObject([{ name: 'agent 2', anchor }]);
    await trust.restrict({ type: 'kill' });
    expect(() => admit(trust.read(), identity)).toThrow('kill switch');
  });

  test('knows a client with a token by that token alone, so that each revocation means what it says', async () => {
    const { trust, grant } = await household();
    const program = { path: '/opt/editor', hash: 'a'.repeat(64), interpreter: false };
    const [editor, plugin] = [
      { user: '0', pid: 1, program },
      { ...identity, program },
    ];
    const revoke = (client) => trust.restrict({ type: 'client_revoke', id: admit(trust.read(), client).id });
    const pairEditor = () => grant({ type: 'client_pair', name: 'editor', anchor: anchorFor(editor) });
    await pairEditor();
    await grant({ type: 'client_pair', name: 'plugin', anchor });
    expect([editor, plugin].map((client) => admit(trust.read(), client).name)).toEqual(['editor', 'plugin']);
    expect(admit(await revoke(editor), plugin).name).toBe('plugin');
    await pairEditor();
    await revoke(plugin);
    expect(() => admit(trust.read(), plugin)).toThrow('not paired');
    expect(admit(trust.read(), editor).name).toBe('editor');
  });

  test('replaces a client whose name differs only in letter case or in how an accent is encoded', async () => {
    const { grant } = await household();
    await grant({ type: 'client_pair', name: 'Caf\u00e9', anchor: { grade: 'hash', hash: 'a'.repeat(64) } });
    const { clients } = await grant({ type: 'client_pair', name: 'cafe\u0301', anchor, replace: true });
    expect(clients).toMatchObject([{ anchor }]);
  });

  test('still opens after a Windows editor has saved it', async () => {
    const { trust, home, grant } = await household();
    const before = await grant({ type: 'policy_set', patch: { cdpMode: true } });
    for (const path of ['trust.json', 'policy-history.json'].map((name) => join(home, name))) {
      const pretty = JSON.stringify(JSON.parse(readFileSync(path, 'utf8')), null, 4);
      writeFileSync(path, `\uFEFF${pretty.replaceAll('\n', '\r\n')}`);
    }
    expect(trust.read()).toEqual(before);
    expect(trust.history()).toHaveLength(1);
    writeFileSync(recordIn(home), readFileSync(recordIn(home), 'utf8').replace(/(enrolledAt.*)Z"/, '$1+05:30"'));
    expect(trust.read().browsers[0].credentials[0].enrolledAt).toMatch(/05:30$/);
  });

  test('has every switch of a policy write in the audit log, however long its lists are', async () => {
    const { trust, grant } = await household();
    const trustedSites = Array.from({ length: 50 }, (_, n) => `https://site-${n}.example`);
    await grant({ type: 'policy_set', patch: { trustedSites, evalMask: false } });
    expect(trust.audit.read(1)[0].detail).toContain('"evalMask":false');
  });

  test('is owner-only even over looser files, and never written through a link', async () => {
    const { trust, home } = await household();
    const target = join(tempHome(), 'target');
    writeFileSync(target, 'untouched');
    symlinkSync(target, `${recordIn(home)}.tmp`);
    const paths = ['trust.json', 'trust.lock', 'audit.log'].map((name) => join(home, name));
    for (const path of [home, ...paths]) chmodSync(path, 0o777);
    await trust.restrict({ type: 'kill' });
    expect([home, ...paths, join(home, keyFiles(home)[0])].map(modeOf)).toEqual([0o700, 0o600, 0o600, 0o600, 0o600]);
    expect(readFileSync(target, 'utf8')).toBe('untouched');
  });

  test('is not kept in a folder that everyone shares, which stays open', async () => {
    const home = tempHome();
    chmodSync(home, 0o1777);
    await expect(openTrustStore({ home }).mintKey({ store: 'file' })).rejects.toThrow('shared by all');
    expect(modeOf(home)).toBe(0o777);
  });

  test('shows another store’s change to the next read and to watchers, also once it is cached', async () => {
    const { trust, home } = await household();
    const reader = openTrustStore({ home });
    const seen = [];
    onTestFinished(reader.watch(({ language }) => seen.push(language)));
    for (let round = 0; round < 20; round++) {
      const language = round % 2 ? 'zh_CN' : 'zh_TW';
      await trust.restrict({ type: 'lang_set', language });
      expect(reader.read().language).toBe(language);
    }
    await expect.poll(() => seen.at(-1)).toBe('zh_CN');
    vi.setSystemTime(Date.now() + 60_000);
    expect(reader.read()).toBe(reader.read());
    await trust.restrict({ type: 'kill' });
    expect(reader.read().killed).toBe(true);
  });

  test('tells watchers of a repair, even if only a read saw the damage', async () => {
    const { trust, home } = await household();
    const seen = [];
    onTestFinished(trust.watch(({ killed }) => seen.push(killed)));
    const intact = readFileSync(recordIn(home));
    writeFileSync(recordIn(home), '');
    expect(trust.read().killed).toBe(true);
    writeFileSync(recordIn(home), intact);
    await vi.waitFor(() => expect(seen).toEqual([false]), 10_000);
  });

  test.each([
    ['empty', (path) => writeFileSync(path, '')],
    ['oversized', (path) => writeFileSync(path, ' '.repeat(LIMITS.trustRecordBytes + 1))],
    ['a folder', (path) => mkdirSync(path)],
    ['a link', (path) => symlinkSync('nowhere', path)],
  ])('when %s, means killed and is left alone', async (_, plant) => {
    const trust = openTrustStore({ home: tempHome() });
    plant(recordIn(trust.home));
    expect(() => admit(trust.read(), identity)).toThrow('cannot be read');
    await expect(trust.restrict({ type: 'kill' })).rejects.toMatchObject({ code: 'BRIDGE_KILLED' });
    await expect(trust.mintKey({ store: 'file' })).rejects.toMatchObject({ code: 'BRIDGE_KILLED' });
    expect(trust.read()).toMatchObject({ killed: true, damage: { hint: expect.stringContaining('doctor --fix') } });
  });

  test('when damaged, is recovered only with a proof, and kept', async () => {
    const { trust, home, prove } = await household();
    await expect(trust.grant({ type: 'recover' }, await prove({ type: 'recover' }))).rejects.toThrow('not damaged');
    writeFileSync(recordIn(home), '{"version":1,');
    await expect(trust.grant({ type: 'recover' }, { auth: 'tty' })).rejects.toMatchObject({ code: 'USER_DENIED' });
    const terminal = runInPty(process.execPath, [CLI, 'doctor', '--fix'], {
      env: { GENKAN_HOME: home, HOME: tempHome(), PATH: '/usr/bin:/bin' },
    });
    await terminal.waitFor('Type "allow"');
    terminal.write('allow\r');
    await terminal.exited;
    expect(trust.read()).toMatchObject({ damage: null, killed: true, clients: [] });
    const kept = readdirSync(home).find((name) => name.startsWith('trust.json.damaged'));
    expect(readFileSync(join(home, kept), 'utf8')).toBe('{"version":1,');
  });

  test('of a newer version is refused, and never overwritten', async () => {
    const { trust, home, prove } = await household();
    const proof = await prove({ type: 'recover' });
    writeFileSync(recordIn(home), '{"version":2}');
    const newer = refusal('PROTOCOL_MISMATCH', 'version 2');
    expect(trust.read()).toMatchObject({ killed: true, damage: newer });
    await expect(trust.restrict({ type: 'revoke_all' })).rejects.toMatchObject(newer);
    await expect(trust.grant({ type: 'recover' }, proof)).rejects.toMatchObject(newer);
    expect(readFileSync(recordIn(home), 'utf8')).toBe('{"version":2}');
  });

  test('refuses to be overfilled, and a kill still fits when it is full to the byte', async () => {
    const { trust, home, grant } = await household();
    const uploadRoots = Array.from({ length: 62 }, (_, n) => `/${n}`.padEnd(4000, 'x'));
    await expect(grant({ type: 'policy_set', patch: { uploadRoots } })).rejects.toMatchObject({ code: 'TOO_LARGE' });
    const record = JSON.parse(readFileSync(recordIn(home), 'utf8'));
    record.overlay = { uploadRoots: [...uploadRoots, '/'] };
    const room = () => LIMITS.trustRecordBytes - JSON.stringify(record).length;
    while (room() > 4000) record.overlay.uploadRoots.unshift('x'.repeat(3000));
    record.overlay.uploadRoots.push('x'.repeat(room() - 3));
    writeFileSync(recordIn(home), JSON.stringify(record));
    expect(statSync(recordIn(home)).size).toBe(LIMITS.trustRecordBytes);
    expect(await trust.restrict({ type: 'kill' })).toMatchObject({ killed: true, damage: null });
  });
});

describe('policy', () => {
  const [a, b, c] = ['a', 'b', 'c'].map((name) => `https://${name}.test`);

  test('a signed write lifts the restrictions on its own fields only', async () => {
    const { trust, grant } = await household();
    await grant({ type: 'policy_set', patch: { cdpMode: true, pageEval: true } });
    await trust.restrict({ type: 'policy_restrict', patch: { cdpMode: false, pageEval: false } });
    await expect(trust.restrict({ type: 'policy_restrict', patch: { cdpMode: true } })).rejects.toThrow('would relax');
    const { policy, baseline, key } = await grant({ type: 'policy_set', patch: { cdpMode: true } });
    expect(policy).toMatchObject({ cdpMode: true, pageEval: false });
    expect(verifyStatement(['policy', baseline.body], baseline.signature, key.publicKey)).toBe(true);
  });

  test('trusting one site does not bring back one that was withdrawn', async () => {
    const { trust, grant } = await household();
    await grant({ type: 'policy_set', patch: { trustedSites: [a, b] } });
    await trust.restrict({ type: 'policy_restrict', patch: { trustedSites: [a] } });
    expect((await grant({ type: 'site_trust', origin: c })).policy.trustedSites).toEqual([a, c]);
  });

  test('a rollback is a fresh write, and the history is bounded', async () => {
    const { trust, grant } = await household();
    const last = LIMITS.policyHistoryEntries + 2;
    for (let n = 1; n <= last; n++) await grant({ type: 'policy_set', patch: { confirmGraceMs: n } });
    expect(trust.history()).toHaveLength(LIMITS.policyHistoryEntries);
    await expect(grant({ type: 'policy_rollback', revision: 2 })).rejects.toThrow('no revision 2');
    const state = await grant({ type: 'policy_rollback', revision: 3 });
    expect(state).toMatchObject({ revision: last + 1, policy: { confirmGraceMs: 3 } });
    expect((await grant({ type: 'policy_rollback', revision: 0 })).policy).toEqual(DEFAULT_POLICY);
  });

  test('the key never signs on top of an edit to the record or the history', async () => {
    const { home, grant } = await household();
    const edit = (path) =>
      writeFileSync(path, readFileSync(path, 'utf8').replace('pageEval\\":false', 'pageEval\\":true'));
    await grant({ type: 'site_trust', origin: a });
    edit(join(home, 'policy-history.json'));
    await expect(grant({ type: 'policy_rollback', revision: 1 })).rejects.toThrow('no revision 1');
    edit(recordIn(home));
    await expect(grant({ type: 'site_trust', origin: b })).rejects.toThrow('not signed by the host key');
  });
});

describe('the host key', () => {
  test('is replaced only with a proof, and takes its grants with it but not its restrictions', async () => {
    const { trust, home, grant } = await household();
    await expect(trust.mintKey({ store: 'file' })).rejects.toThrow('already');
    await grant({ type: 'policy_set', patch: { pageEval: true, disabledTools: ['cookie_get'] } });
    const { key, policy } = await grant({ type: 'key_reset', store: 'file' });
    expect(keyFiles(home)).toEqual([`host-key-${key.id}`]);
    expect(policy).toEqual({ ...DEFAULT_POLICY, disabledTools: ['cookie_get'] });
    expect(trust.history()).toEqual([]);
  });

  test('that comes back to its store after it was destroyed is not used again', async () => {
    const { trust, home, grant } = await household();
    const [name] = keyFiles(home);
    const secret = readFileSync(join(home, name));
    await trust.restrict({ type: 'key_revoke' });
    writeFileSync(join(home, name), secret);
    await expect(trust.checkKey()).rejects.toThrow('no host key');
    const { key } = await grant({ type: 'key_reset', store: 'file' });
    writeFileSync(join(home, `host-key-${key.id}`), secret);
    await expect(grant({ type: 'policy_set', patch: { pageEval: true } })).rejects.toThrow('another key');
  });

  test('goes with every client and passkey in one write, which leaves the kill switch on', async () => {
    const { trust, home, grant } = await household();
    await grant({ type: 'client_pair', name: 'agent', anchor });
    await trust.restrict({ type: 'kill' });
    const state = await trust.restrict({ type: 'revoke_all' });
    expect(state).toMatchObject({ key: null, clients: [], browsers: [{ credentials: [] }], killed: true });
    expect(keyFiles(home)).toEqual([]);
  });
});

test('files that version 1 wrote still open', () => {
  const home = tempHome();
  cpSync(new URL('fixtures/v1', import.meta.url), home, { recursive: true });
  const trust = openTrustStore({ home });
  expect(trust.read()).toMatchObject({
    damage: null,
    killed: false,
    revision: 1,
    language: 'zh_TW',
    policy: { cdpMode: true, disabledTools: ['cookie_get'], trustedSites: ['https://example.com'] },
    browsers: [{ label: 'Chromium', credentials: [{ counter: 7 }] }],
    clients: ['signer', 'hash', 'path', 'script', 'token'].map((grade) => ({ grade })),
  });
  expect(admit(trust.read(), identity).name).toBe('token client');
  expect(trust.history()).toMatchObject([{ revision: 1, policy: { cdpMode: true } }]);
  expect(trust.audit.read(1)).toMatchObject([{ kind: 'call', tool: 'page_click', auth: 'site:act' }]);
});
