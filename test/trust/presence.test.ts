import { spawnSync } from 'node:child_process';
import { REFERENCE_EXTENSION } from '@genkan/core';
import { createPresenceVerifier, openTrustStore } from '@genkan/node';
import { afterEach, describe, expect, test, vi } from 'vitest';
import { ROOT } from '../support/paths.js';
import { runInPty } from '../support/pty.js';
import { createAuthenticator } from './support/authenticator.js';
import { enrolPerson, household, refusal, tempHome } from './support/home.js';

const extensionId = REFERENCE_EXTENSION.id;
const release = { type: 'kill_release' };
const denied = (reason) => refusal('USER_DENIED', reason);

afterEach(() => vi.useRealTimers());

describe('a proof', () => {
  test('is spent once, on its own change, in its own home', async () => {
    const { trust, prove } = await household();
    const change = { type: 'policy_set', patch: { cdpMode: true } };
    const wider = { type: 'policy_set', patch: { cdpMode: true, pageEval: true } };
    await expect(trust.grant(wider, await prove(change))).rejects.toMatchObject(denied());
    await expect(trust.grant(change, await (await household()).prove(change))).rejects.toMatchObject(denied());
    expect(trust.read().revision).toBe(0);

    const proof = await prove(change);
    await trust.grant(change, proof);
    await expect(trust.grant(change, proof)).rejects.toMatchObject(denied());
    expect(trust.read().revision).toBe(1);
  });

  test('cannot be made or copied by its holder, and expires', async () => {
    const { trust, prove, home } = await household();
    await trust.restrict({ type: 'kill' });
    const proof = await prove(release);
    expect(() => new proof.constructor(Symbol('mint'), { home, change: release }, 'tty')).toThrow(TypeError);
    for (const imitation of [undefined, { auth: 'tty' }, { ...proof }, Object.create(proof)]) {
      await expect(trust.grant(release, imitation)).rejects.toMatchObject(denied());
    }
    await expect(trust.restrict(release)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    vi.setSystemTime(Date.now() + 3 * 60_000);
    await expect(trust.grant(release, proof)).rejects.toMatchObject(denied());
    expect(trust.read().killed).toBe(true);
  });
});

describe('an assertion', () => {
  test.each([
    ['from another origin', 'invalid_assertion', (key, options) => key.get(options, { origin: 'https://a.test' })],
    ['with nobody present', 'invalid_assertion', (key, options) => key.get(options, { present: false })],
    ['for another challenge', 'invalid_assertion', (key) => key.get({ challenge: 'AAAA' })],
    [
      'signed by another key',
      'invalid_assertion',
      (key, options) => ({
        ...key.get(options),
        response: createAuthenticator(extensionId).get(options, { counter: 9 }).response,
      }),
    ],
    ['with a stale counter', 'stale_counter', (key, options) => key.get(options, { counter: 1 })],
    [
      'from an unknown passkey',
      'credential_not_enrolled',
      (_, options) => createAuthenticator(extensionId).get(options),
    ],
    ['that is no assertion', 'credential_not_enrolled', () => null],
  ])('%s is refused, audited, and uses the request up', async (_, reason, answer) => {
    const { trust, verifier, passkey, prove } = await household();
    await prove(release);
    const request = await verifier.begin(release);
    await expect(verifier.verify(request, answer(passkey, request.options))).rejects.toMatchObject(denied(reason));
    expect(trust.audit.read(1)).toMatchObject([{ outcome: 'USER_DENIED', detail: expect.stringContaining(reason) }]);
    await expect(verifier.verify(request, passkey.get(request.options))).rejects.toMatchObject(denied('no_request'));
    expect((await prove(release)).auth).toMatch(/^webauthn:/);
  });

  test('from a passkey that never counts is accepted, but not a second time', async () => {
    const { verifier, passkey } = await enrolPerson(openTrustStore({ home: tempHome() }), { counts: false });
    const request = await verifier.begin(release);
    const assertion = passkey.get(request.options);
    await verifier.verify(request, assertion);
    await expect(verifier.verify(await verifier.begin(release), assertion)).rejects.toMatchObject(denied('invalid'));
  });
});

describe('enrolment', () => {
  test('only the first passkey is taken on trust, even when two race', async () => {
    const trust = openTrustStore({ home: tempHome() });
    const late = createPresenceVerifier({ trust, browser: 'late', extensionId });
    const options = await late.beginEnrolment();
    const first = await enrolPerson(trust);
    const response = createAuthenticator(extensionId).create(options);
    await expect(late.finishEnrolment(response)).rejects.toMatchObject(denied('passkey_required'));
    await expect(late.beginEnrolment()).rejects.toMatchObject(denied('passkey_required'));
    await expect(late.beginEnrolment(await first.prove({ type: 'enroll' }))).rejects.toMatchObject(denied());

    const second = await enrolPerson(trust, { browser: 'late', sponsor: first });
    await expect(second.prove(release, first.passkey)).rejects.toMatchObject(denied('wrong_browser'));
    for (const id of ['desk', 'late']) await trust.restrict({ type: 'browser_revoke', id });
    await enrolPerson(trust, { browser: 'afresh' });
  });

  test('a made-up extension id does not reopen first use', async () => {
    const { trust, grant } = await household();
    const other = { browser: 'other', extensionId: 'c'.repeat(32) };
    await expect(enrolPerson(trust, other)).rejects.toMatchObject(denied('passkey_required'));
    await grant({ type: 'extension_add', id: other.extensionId });
    await enrolPerson(trust, other);
  });

  test('an attestation with a vendor’s format is refused', async () => {
    const verifier = createPresenceVerifier({ trust: openTrustStore({ home: tempHome() }), browser: 'b', extensionId });
    const response = createAuthenticator(extensionId).create(await verifier.beginEnrolment(), { format: 'tpm' });
    await expect(verifier.finishEnrolment(response)).rejects.toMatchObject({
      cause: { message: expect.stringContaining('not none') },
    });
  });
});

describe('the terminal', () => {
  const program = `
    import { confirmOnTerminal, openTrustStore } from '@genkan/node';
    import { tokenAnchor } from '@genkan/node/admin';
    const trust = openTrustStore();
    const change = { type: 'client_pair', name: 'tidy\\x1b[2K\\x9b\\u202e', anchor: tokenAnchor('a'.repeat(16)) };
    await trust.grant(change, await confirmOnTerminal({ trust, change }));`;
  const args = ['--input-type=module', '-e', program];

  test.each([
    [' Allow \r', 1],
    ['y\r', 0],
    ['\x04', 0],
  ])('takes %j for %d pairing, and shows a name as plain text', async (typed, paired) => {
    const home = tempHome();
    const terminal = runInPty(process.execPath, args, { cwd: ROOT, env: { ...process.env, GENKAN_HOME: home } });
    await terminal.waitFor('Type "allow"');
    expect(terminal.output()).toContain(String.raw`"tidy\u001b[2K\u009b\u202e"`);
    terminal.write(typed);
    expect(await terminal.exited).toBe(1 - paired);
    expect(openTrustStore({ home }).read().clients).toHaveLength(paired);
  });

  test('refuses piped input before any prompt', () => {
    const home = tempHome();
    const options = { cwd: ROOT, env: { GENKAN_HOME: home }, input: 'allow\n', encoding: 'utf8' };
    const { stderr } = spawnSync(process.execPath, args, options);
    expect(stderr).toContain('real terminal');
    expect(stderr).not.toContain('to confirm');
    expect(openTrustStore({ home }).read().clients).toEqual([]);
  });
});
