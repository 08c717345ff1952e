import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS, REFERENCE_EXTENSION } from '@genkan/core';
import { controlParams, createKeyPair, nativeHostName, verifyStatement } from '@genkan/core/protocol';
import { findBridges, openTrustStore } from '@genkan/node';
import { anchorId, findPairing, listConnectedBrowsers, listPairings, tokenAnchor } from '@genkan/node/admin';
import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { runs } from '../support/runs.js';
import { createAuthenticator } from './support/authenticator.js';
import { household, refusal, tempHome } from './support/home.js';
import { dial, eventually, startHost, startPinnedHost } from './support/stand-in.js';

const token = 'a token for the tests of the host';
const pairing = { type: 'client_pair', name: 'agent', anchor: tokenAnchor(token) };

/** A pinned host with one paired client attached. */
async function served(policy) {
  const person = await household();
  await person.grant(pairing);
  if (policy) await person.grant({ type: 'policy_set', patch: policy });
  const host = await startPinnedHost(person.home);
  return { ...person, host, client: await dial(person.home, { token }) };
}

async function confirm(host, act) {
  const { requestId } = await host.control('presence_begin', { act });
  return host.control('presence_confirm', { requestId });
}

describe('identity', () => {
  test('a keyless host says so, proves each key as it is minted, and reports its destruction', async () => {
    const trust = openTrustStore({ home: tempHome() });
    const host = await startHost(trust.home);
    await host.challenge();
    expect(await host.next('enclave_error')).toMatchObject({ reason: 'not_enrolled' });
    host.status(false);
    const client = await dial(trust.home);
    expect(await client.errorOf(client.call())).toMatchObject({ code: 'HOST_NOT_PINNED' });

    const { publicKey } = await trust.mintKey({ store: 'file' });
    const proof = await host.next('enclave_proof');
    const statement = ['host', host.nonce, REFERENCE_EXTENSION.id, host.browserId];
    expect(verifyStatement(statement, proof.signature, publicKey)).toBe(true);
    const { body, signature } = await host.next('state');
    expect(verifyStatement(['state', host.nonce, body], signature, publicKey)).toBe(true);
    await expect(host.control('lang_set', { language: 'en' })).rejects.toMatchObject({ code: 'HOST_NOT_PINNED' });
    expect(listConnectedBrowsers(trust.home)).toMatchObject([{ id: host.browserId, pinned: false }]);

    await host.control('enclave_revoke');
    await host.next('enclave_revoked');
    await trust.mintKey({ store: 'file' });
    expect(JSON.parse((await host.next('state')).body).sequence).toBe(2);

    expect(await host.stop()).toBe(0);
    expect([...findBridges(trust.home), ...listConnectedBrowsers(trust.home)]).toEqual([]);
  });

  test('a browser that does not prove its key is told nothing', async () => {
    const { home, trust } = await household();
    const host = await startHost(home);
    await host.challenge({ secretKey: createKeyPair().secretKey });
    expect(await host.exited).not.toBe(0);
    expect(host.types()).toEqual(['host_hello']);
    expect(trust.audit.read(1)).toMatchObject([{ kind: 'browser_refused' }]);
  });

  test('an extension is served only while the person has it listed', async () => {
    const { home, grant, trust } = await household();
    const id = 'b'.repeat(32);
    const host = await startHost(home, id);
    await host.challenge();
    host.status(true);
    expect(await host.next('enclave_error')).toMatchObject({ reason: 'extension_unknown' });
    await expect(host.control('enclave_revoke')).rejects.toMatchObject({ code: 'HOST_NOT_PINNED' });
    expect(findBridges(home)).toEqual([]);
    await grant({ type: 'extension_add', id });
    const client = await dial(home);
    await trust.restrict({ type: 'extension_remove', id });
    await client.ended;
    expect(findBridges(home)).toEqual([]);
  });

  test('another protocol, and a key that has gone from its store, are named', async () => {
    const { home, trust } = await household();
    const newer = await startHost(home);
    await newer.challenge({ protocol: 2 });
    expect(await newer.next('enclave_error')).toMatchObject({ reason: 'protocol_mismatch' });
    rmSync(join(home, `host-key-${trust.read().key.id}`));
    const host = await startHost(home);
    await host.challenge();
    expect(await host.next('enclave_error')).toMatchObject({ reason: 'key_unreadable' });
  });

  test('two profiles of one browser get two labels', async () => {
    const { home } = await household();
    const [first, second] = [await startPinnedHost(home), await startPinnedHost(home)];
    await eventually(() => expect([first.state().label, second.state().label]).toEqual(['Chromium', 'Chromium 2']));
    await expect(second.control('browser_rename', { label: 'chromium' })).rejects.toMatchObject({
      code: 'INVALID_ARGUMENT',
    });
    await second.control('browser_rename', { label: ' 工作 ' });
    expect(second.state().label).toBe('工作');
  });
});

describe('calls', () => {
  test('two clients that use the same ids and session names stay apart', async () => {
    const { host, client, home, grant, trust } = await served();
    const otherToken = `${token}, and another`;
    await grant({ type: 'client_pair', name: 'other', anchor: tokenAnchor(otherToken) });
    const other = await dial(home, { token: otherToken });
    client.call('page_fill', { value: 'typed text' });
    const mine = await host.next('call');
    other.call();
    const theirs = await host.next('call');
    expect(theirs.id).not.toBe(mine.id);
    expect(theirs.session).not.toBe(mine.session);
    expect(theirs.sequence).toBe(host.state().sequence);

    other.link.close();
    expect(await host.next('cancel')).toMatchObject({ id: theirs.id });
    expect(await host.next('session_close')).toMatchObject({ session: theirs.session });
    host.send({ type: 'result', id: mine.id, output: 'page text', origin: 'https://a.test', auth: 'site:act' });
    expect(await client.next('result')).toEqual({ type: 'result', id: 1, output: 'page text' });
    expect(trust.audit.read(1)).toMatchObject([
      { kind: 'call', client: 'agent', tool: 'page_fill', origin: 'https://a.test', outcome: 'ok', auth: 'site:act' },
    ]);
    expect(readFileSync(join(home, 'audit.log'), 'utf8')).not.toMatch(/typed text|page text/);
  });

  test('the host enforces policy itself, and sends Chrome nothing that it could choke on', async () => {
    const { host, client, trust } = await served();
    expect(await client.errorOf(client.call('page_eval'))).toMatchObject({ code: 'TOOL_DISABLED' });
    const deep = JSON.parse(`${'['.repeat(300)}${']'.repeat(300)}`);
    expect(await client.errorOf(client.call('tab_list', { deep }))).toMatchObject({ code: 'TOO_LARGE' });
    client.link.send({ type: 'call', id: 99, session: 'never opened', tool: 'tab_list', args: {} });
    expect(await client.errorOf(99)).toMatchObject({ code: 'INVALID_ARGUMENT' });
    await trust.restrict({ type: 'policy_restrict', patch: { disabledTools: ['tab_list'] } });
    expect(await client.errorOf(client.call())).toMatchObject({ code: 'TOOL_DISABLED' });
    expect(await client.next('browser')).toMatchObject({ tools: { enabled: [] } });
    expect(host.types()).not.toContain('call');

    const long = '\u0001'.repeat(300);
    for (let n = 0; n < 500; n++) trust.audit.record({ kind: 'call', client: long, detail: long });
    await expect(host.control('audit_read', { limit: 500 })).rejects.toMatchObject({ code: 'TOO_LARGE' });
    expect(await host.control('audit_read', { limit: 5 })).toHaveLength(5);
  });

  test('clients past the cap wait for a place, which unpaired ones do not take', async () => {
    const { host, client, home, grant } = await served();
    await grant({ type: 'client_cap', max: 2 });
    await dial(home);
    const second = await dial(home, { token, session: 'second' });
    second.call();
    await host.next('call');
    const third = await dial(home, { token, session: 'third' });
    expect(await third.errorOf(third.call())).toMatchObject({ code: 'RATE_LIMITED' });
    client.link.close();
    await host.next('session_close');
    third.call();
    await host.next('call');
  });

  test('a session that resumes on a new connection outlives the old one', async () => {
    const { host, client, home } = await served();
    client.call();
    const first = await host.next('call');
    const resumed = await dial(home, { token });
    resumed.call();
    expect((await host.next('call')).session).toBe(first.session);
    client.link.close();
    await host.next('cancel');
    await host.control('policy_history');
    expect(host.types()).not.toContain('session_close');
  });
});

describe('pairing', () => {
  test('calls wait behind one prompt, and follow the news of the pairing', async () => {
    const { home } = await household();
    const host = await startPinnedHost(home);
    const client = await dial(home, { token });
    const [cancelled] = [client.call('tab_open'), client.call(), client.call()];
    const { code } = await host.next('pair_request');
    await client.next('waiting', ({ id, prompt }) => id === 3 && prompt === 'client');
    client.link.send({ type: 'cancel', id: cancelled });
    await client.errorOf(cancelled);

    const outcome = await confirm(host, { type: 'client_pair', code });
    expect(outcome).toEqual({ auth: 'confirm_window', clientId: anchorId(pairing.anchor) });
    await eventually(() =>
      expect(host.types().slice(-6)).toEqual([
        'state',
        'control_result',
        'pair_closed',
        'session_open',
        'call',
        'call',
      ]),
    );
    expect(host.types().filter((type) => type === 'pair_request')).toHaveLength(1);
    expect(host.frames.some(({ tool }) => tool === 'tab_open')).toBe(false);
    expect(listPairings(home)).toEqual([]);
  });

  test('a declined client is given a code, which pairs it from elsewhere', async () => {
    const { home, grant } = await household();
    const host = await startPinnedHost(home);
    const client = await dial(home, { token });
    const id = client.call();
    const { code } = await host.next('pair_request');
    await host.control('client_decline', { code });
    expect(await client.errorOf(id)).toMatchObject({ code: 'CLIENT_NOT_PAIRED', hint: expect.stringContaining(code) });

    const { name, anchor } = findPairing(home, ` ${code.slice(0, 3)}-${code.slice(3)} `.toLowerCase());
    await grant({ type: 'client_pair', name, anchor });
    client.call();
    expect((await host.next('call')).sequence).toBe(host.state().sequence);
    expect(host.state().clients).toMatchObject([{ name: 'agent' }]);
  });
});

describe('taking power away', () => {
  test('a revocation ends the calls in flight, the sessions and the connection', async () => {
    const { host, client, trust } = await served();
    client.call();
    const { id, session } = await host.next('call');
    await trust.restrict({ type: 'client_revoke', id: anchorId(pairing.anchor) });
    expect((await client.next('closing')).error.code).toBe('CLIENT_NOT_PAIRED');
    expect(await host.next('cancel')).toMatchObject({ id });
    expect(await host.next('session_close')).toMatchObject({ session });
  });

  test('a kill closes the bridge, and control goes on until a release opens it', async () => {
    const { host, client, home, trust } = await served();
    client.call();
    const { id } = await host.next('call');
    await host.control('kill_engage');
    expect(host.state().killed).toBe(true);
    host.send({ type: 'result', id, output: 'late' });
    await client.ended;
    expect(client.frames).toMatchObject([{ type: 'closing', error: { code: 'BRIDGE_KILLED' } }]);
    expect(findBridges(home)).toEqual([]);
    const page = { type: 'page', tool: 'page_eval', origin: 'https://a.test', payload: 'a'.repeat(64) };
    await expect(confirm(host, page)).rejects.toMatchObject({ code: 'BRIDGE_KILLED' });

    await confirm(host, { type: 'kill_release' });
    expect(trust.audit.read(1)).toMatchObject([{ kind: 'kill_release', surface: 'extension', auth: 'confirm_window' }]);
    (await dial(home, { token })).call();
    await host.next('call');
  });

  test('a damaged record is a kill, and the host proves itself again once it is restored', async () => {
    const { host, client, home } = await served();
    await host.next('enclave_proof');
    const path = join(home, 'trust.json');
    const good = readFileSync(path);
    writeFileSync(path, good.subarray(0, 40));
    expect((await client.next('closing')).error).toMatchObject(refusal('BRIDGE_KILLED', 'cannot be read'));
    expect(await host.next('enclave_error')).toMatchObject({ reason: 'record_unreadable' });
    writeFileSync(path, good);
    await host.next('enclave_proof');
    expect(host.types()).not.toContain('enclave_revoked');
  });
});

describe('control', () => {
  test('a click stands in for presence only until a passkey could answer', async () => {
    const trust = openTrustStore({ home: tempHome() });
    await trust.mintKey({ store: 'file' });
    const [host, second] = [await startPinnedHost(trust.home), await startPinnedHost(trust.home)];
    const passkey = createAuthenticator(REFERENCE_EXTENSION.id);
    const early = await host.control('presence_begin', { act: { type: 'enroll' } });
    expect(early.options).toBeNull();
    const { creation } = await host.control('presence_confirm', { requestId: early.requestId });
    await host.control('enroll_finish', { response: passkey.create(creation) });
    expect(host.state().passkeys).toHaveLength(1);

    const act = { type: 'policy_set', patch: { cdpMode: true } };
    await expect(confirm(host, act)).rejects.toMatchObject(refusal('USER_DENIED', 'passkey_required'));
    await expect(confirm(second, { type: 'enroll' })).rejects.toMatchObject(refusal('USER_DENIED', 'passkey_required'));
    const { requestId, options } = await host.control('presence_begin', { act });
    const outcome = await host.control('presence_assert', { requestId, assertion: passkey.get(options) });
    expect(outcome).toEqual({ auth: `webauthn:${host.state().passkeys[0].fingerprint}`, written: act.patch });
    expect(JSON.parse(host.state().baseline.body).policy.cdpMode).toBe(true);
    expect(await host.control('policy_history')).toMatchObject([{ revision: 1, auth: outcome.auth }]);
  });

  test.runIf(process.platform === 'linux')('one browser or all are registered, only with presence', async () => {
    const { host, home, trust } = await served();
    const browser = join(home, '.config', 'chromium');
    mkdirSync(browser, { recursive: true });
    writeFileSync(join(browser, 'Local State'), '{}');
    const manifest = join(browser, 'NativeMessagingHosts', `${nativeHostName(REFERENCE_EXTENSION.id)}.json`);
    await expect(host.control('registration_repair')).rejects.toMatchObject({ code: 'PROTOCOL_MISMATCH' });
    expect(await host.control('registration_status')).toContainEqual(
      expect.objectContaining({ cure: expect.any(String) }),
    );
    expect(existsSync(manifest)).toBe(false);
    const other = join(home, '.config', 'vivaldi');
    mkdirSync(other);
    writeFileSync(join(other, 'Local State'), '{}');
    await expect(confirm(host, { type: 'registration_repair', browser: '../..' })).rejects.toThrow(/no such browser/);
    await confirm(host, { type: 'registration_repair', browser: 'vivaldi' });
    expect(await host.control('registration_status')).toMatchObject([
      { browser: 'chromium', status: 'warn' },
      { browser: 'vivaldi', status: 'ok' },
    ]);
    expect(existsSync(manifest)).toBe(false);
    await confirm(host, { type: 'registration_repair' });
    expect(existsSync(manifest)).toBe(true);
    expect(trust.audit.read(1)).toMatchObject([{ kind: 'registration_repair', auth: 'confirm_window' }]);
    expect(await host.control('doctor_report')).not.toEqual([]);
  });

  test('the host reads only the file of an upload in flight, inside a root', async () => {
    const folder = tempHome();
    const root = join(folder, 'shared');
    mkdirSync(join(root, 'folder'), { recursive: true });
    const content = Buffer.alloc(LIMITS.uploadChunkBytes + 10, 'report ');
    const [report, outside, link] = [join(root, '報告 1.txt'), `${root}-private`, join(root, 'link')];
    writeFileSync(report, content);
    writeFileSync(outside, 'private');
    symlinkSync(outside, link);
    const { host, client, home, grant } = await served({ fileUpload: true, uploadRoots: [root] });
    async function open(path, tool = 'page_upload', args = { ref: '1', path }) {
      client.call(tool, args);
      const { id } = await host.next('call');
      return { call: id, file: await host.control('upload_open', { call: id, path }) };
    }

    const { call, file } = await open(report);
    expect(file).toMatchObject({ root, name: '報告 1.txt', size: content.length });
    await expect(host.control('upload_open', { call, path: link })).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    rmSync(report);
    writeFileSync(report, 'swapped');
    const read = async (offset) => Buffer.from((await host.control('upload_read', { call, offset })).data, 'base64');
    expect(Buffer.concat([await read(0), await read(LIMITS.uploadChunkBytes)]).equals(content)).toBe(true);
    host.send({ type: 'result', id: call, output: null });
    await expect(read(0)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });

    for (const path of [outside, link, `${root}/../shared-private`, `${outside}-missing`]) {
      expect((await open(path)).file).toBeNull();
    }
    await expect(open(join(root, 'folder'))).rejects.toMatchObject(refusal('INVALID_ARGUMENT', 'regular file'));
    await expect(open(report, 'tab_list')).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    const steps = [{ tool: 'page_upload', args: { ref: '1', path: report } }];
    expect((await open(report, 'page_batch', { steps })).file).toMatchObject({ size: 7 });
    await grant({ type: 'policy_set', patch: { uploadRoots: [home] } });
    expect((await open(join(home, 'trust.json'))).file).toBeNull();
  });

  test('any control frame gets exactly one answer, and none grants anything', async () => {
    const { host, trust } = await served();
    const before = trust.read();
    const harmless = Object.keys(controlParams).filter(
      (op) => !/^(enclave_revoke|kill_engage|doctor_report)$/.test(op),
    );
    const field = fc.constantFrom(
      'act',
      'id',
      'code',
      'patch',
      'requestId',
      'assertion',
      'response',
      'call',
      'limit',
      'path',
    );
    const frame = fc.record({
      op: fc.oneof(fc.constantFrom(...harmless, 'constructor', '__proto__'), fc.string({ maxLength: 60 })),
      params: fc.oneof(fc.jsonValue(), fc.dictionary(field, fc.jsonValue({ maxDepth: 2 }), { maxKeys: 2 })),
    });
    const frames = await fc.sample(frame, runs(500, 7));
    for (const [index, { op, params }] of frames.entries()) {
      host.send({ type: 'control', id: 1000 + index, op, params });
      host.send([params]);
    }
    host.send({ type: 'audit_event', kind: 'kill_release', outcome: 'ok' });
    const answered = () => host.frames.filter(({ id }) => id >= 1000).map(({ id }) => id - 1000);
    await eventually(() => expect(answered().sort((a, b) => a - b)).toEqual([...frames.keys()]));
    expect(trust.read()).toMatchObject({ policy: before.policy, clients: before.clients, key: before.key });
    expect(trust.audit.read().map(({ kind }) => kind)).not.toContain('kill_release');
  });
});
