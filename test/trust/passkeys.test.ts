import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { type Broker, createBroker, openTrustStore, type TrustStore } from '@genkan/node';
import { type Sandbox, type Screen, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Site, serve } from '../support/index.js';
import { genkan, poll, touch, withPasskey } from './support/person.js';

let site: Site;
let box: Sandbox;
let broker: Broker;
let trust: TrustStore;
let options: Screen;

beforeAll(async () => {
  site = await serve({ '/': '<title>Shop</title><button>Pay</button>' });
  box = await startSandbox();
  broker = await createBroker({ home: box.home });
  trust = openTrustStore({ home: box.home });
  options = await box.openScreen('options.html');
});

afterAll(async () => {
  await broker?.close();
  await Promise.all([box?.close(), site?.close()]);
});

const WEBAUTHN = expect.stringMatching(/^webauthn:[\da-f]{16}$/);
const lastOf = (kind) => trust.audit.read().findLast((record) => record.kind === kind);
const relax = { type: 'policy_set', patch: { pageEval: true } };

/** Answers a request with whatever `respond` gives, and expects a refusal that the log explains. */
async function expectRefused(browser, reason, respond) {
  const { requestId, options } = await browser.request('presence_begin', { act: relax });
  const assertion = await respond(options);
  await expect(browser.request('presence_finish', { requestId, assertion })).rejects.toThrow(reason);
  expect(lastOf('presence')).toMatchObject({ outcome: 'USER_DENIED', detail: expect.stringContaining(reason) });
  expect(trust.read().policy.pageEval).toBe(false);
}

async function enrol(browser, screen, creation) {
  await screen.send('Page.bringToFront');
  const response = await screen.evaluate(async (json) => {
    const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(json);
    return (await navigator.credentials.create({ publicKey })).toJSON();
  }, creation);
  await browser.request('enroll_finish', { response });
}

/** Starts a call that would wait a minute, and resolves once the browser is running it. */
async function startWaiting(session) {
  await session.call('tab_open', { url: site.url() });
  const outcome = session.call('page_wait_for', { text: 'never', timeoutMs: 60_000 }).catch(({ code }) => code);
  const activities = async () => (await box.view()).sessions.map(({ activity }) => activity);
  await poll(activities).toContainEqual(expect.objectContaining({ tool: 'page_wait_for', running: true }));
  return { outcome };
}

test('a browser forgets its passkey, and enrols a new one on first use', async () => {
  await box.request('browser_revoke', {});
  const { requestId, options: none } = await box.request('presence_begin', { act: { type: 'enroll' } });
  expect(none).toBeNull();
  await enrol(box, options, (await box.request('presence_finish', { requestId })).creation);
  expect((await box.view()).profile.passkeys).toHaveLength(1);
  expect(lastOf('enroll')).toMatchObject({ outcome: 'ok', surface: 'extension', auth: 'confirm_window' });
});

test('a site is trusted from its prompt, with the passkey', async () => {
  box.onPrompt = () => 'always';
  await broker.session().call('tab_open', { url: site.url() });
  box.onPrompt = undefined;
  expect(trust.read().policy.trustedSites).toEqual([site.origin]);
  expect(lastOf('site_trust')).toMatchObject({ origin: site.origin, outcome: 'ok', auth: WEBAUTHN });
});

test('a kill ends a call in flight, and the passkey releases it', async () => {
  const session = broker.session();
  const { outcome } = await startWaiting(session);
  await genkan(box, 'kill');
  expect(await outcome).toBe('BRIDGE_KILLED');
  await poll(box.view.bind(box)).toMatchObject({ killed: true, sessions: [] });
  await withPasskey(box, options, { type: 'kill_release' });
  expect(lastOf('kill_release')).toMatchObject({ outcome: 'ok', auth: WEBAUTHN });
  await session.call('tab_list');
});

test('a click, a replay, another origin and a stale counter are refused and audited', async () => {
  await expectRefused(box, 'passkey_required', () => undefined);

  const used = await box.request('presence_begin', { act: { type: 'kill_release' } });
  const assertion = await touch(options, used.options);
  await box.request('presence_finish', { requestId: used.requestId, assertion });
  await expectRefused(box, 'invalid_assertion', () => assertion);

  await expectRefused(box, 'invalid_assertion', async (request) => {
    const answer = await touch(options, request);
    const clientData = JSON.parse(Buffer.from(answer.response.clientDataJSON, 'base64url'));
    const clientDataJSON = Buffer.from(JSON.stringify({ ...clientData, origin: site.origin })).toString('base64url');
    return { ...answer, response: { ...answer.response, clientDataJSON } };
  });

  // What the record would hold if a copy of the passkey had been used since.
  const path = join(box.home, 'trust.json');
  const intact = readFileSync(path, 'utf8');
  const replace = (text) => {
    writeFileSync(`${path}.edited`, text);
    renameSync(`${path}.edited`, path);
  };
  replace(intact.replace(/"counter":\d+/, '"counter":1000'));
  await expectRefused(box, 'stale_counter', (request) => touch(options, request));
  replace(intact);
});

test('a second profile enrols with the first one’s passkey, which approves nothing else there', async () => {
  const second = await box.addProfile();
  onTestFinished(() => second.close());
  const screen = await second.openScreen('options.html');
  await second.request('browser_revoke', {});
  const act = { type: 'enroll' };
  const clicked = await second.request('presence_begin', { act });
  await expect(second.request('presence_finish', { requestId: clicked.requestId })).rejects.toThrow('passkey_required');

  const { requestId, options: vouching } = await second.request('presence_begin', { act });
  const assertion = await touch(options, vouching);
  await enrol(second, screen, (await second.request('presence_finish', { requestId, assertion })).creation);
  expect(lastOf('enroll')).toMatchObject({
    outcome: 'ok',
    browser: (await second.view()).profile.label,
    auth: WEBAUTHN,
  });

  const { allowCredentials } = vouching;
  await expectRefused(second, 'wrong_browser', (request) => touch(options, { ...request, allowCredentials }));
  await withPasskey(second, screen, relax);
  expect((await second.view()).policy.pageEval).toBe(true);
  await poll(box.view.bind(box)).toMatchObject({ policy: { pageEval: false } });
});

test('a revocation ends a call in flight, and only a new start of the client asks to be paired', async () => {
  const session = broker.session();
  const { outcome } = await startWaiting(session);
  await genkan(box, 'revoke-client', '--name', trust.read().clients[0].name);
  expect(await outcome).toBe('CLIENT_NOT_PAIRED');
  await expect(session.call('tab_list')).rejects.toMatchObject({ code: 'CLIENT_NOT_PAIRED' });

  const asked = box.prompts.length;
  box.onPrompt = () => 'allow';
  const restarted = await createBroker({ home: box.home });
  onTestFinished(() => restarted.close());
  await restarted.session().call('tab_list');
  expect(box.prompts.slice(asked)).toMatchObject([{ kind: 'client' }]);
  expect(lastOf('client_pair')).toMatchObject({ outcome: 'ok', surface: 'extension', auth: WEBAUTHN });
});
