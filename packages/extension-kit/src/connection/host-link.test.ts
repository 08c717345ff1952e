import {
  createKeyPair,
  createNonce,
  keyId,
  nextBaseline,
  PROTOCOL_VERSION,
  readBaseline,
  signStatement,
} from '@genkan/core/protocol';
import * as fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { freshState } from '../state/state.js';
import { HostLink } from './host-link.js';
import { createInbox } from './inbox.js';

const EXTENSION = 'a'.repeat(32);
const genuine = createKeyPair();
const impostor = createKeyPair();
const profile = freshState();
const older = nextBaseline(readBaseline(null), { cdpMode: true });
const newer = nextBaseline(older, { cdpMode: false });
const sign = (baseline, key = genuine) => ({
  body: JSON.stringify(baseline),
  signature: signStatement(['policy', JSON.stringify(baseline)], key.secretKey),
});

/** A browser that has pinned `genuine`, and a host whose frames the test writes. */
function setUp() {
  const store = {
    state: { ...profile, pin: genuine.publicKey },
    note() {},
    update: async (change) => void Object.assign(store, { state: { ...store.state, ...change } }),
  };
  const controls = [];
  let nonce = '';
  let sequence = 0;
  const link = new HostLink(
    store,
    { send: (frame) => ({ nonce } = frame), control: async (op) => controls.push(op) },
    EXTENSION,
  );
  const prove = (key, publicKey = key.publicKey) =>
    link.receive({
      type: 'enclave_proof',
      publicKey,
      signature: signStatement(['host', nonce, EXTENSION, link.browserId], key.secretKey),
    });
  const connect = async (key = genuine, publicKey = key.publicKey) => {
    link.closed('restart');
    sequence = 0;
    await link.receive({ type: 'host_hello', protocol: PROTOCOL_VERSION, nonce: createNonce() });
    await prove(key, publicKey);
  };
  const frame = (state = {}, key = genuine) => {
    const body = JSON.stringify({
      sequence: ++sequence,
      killed: false,
      baseline: null,
      overlay: {},
      clients: [],
      label: 'Chromium',
      passkeys: [],
      language: null,
      ...state,
    });
    return { type: 'state', body, signature: signStatement(['state', nonce, body], key.secretKey) };
  };
  const verdict = () => {
    try {
      return link.requireLive() && 'live';
    } catch (error) {
      return error.code;
    }
  };
  return { store, link, controls, connect, frame, verdict, push: (state, key) => link.receive(frame(state, key)) };
}

test('nothing is served on a connection until its own push is verified', async () => {
  const { connect, push, verdict } = setUp();
  await connect();
  await push();
  expect(verdict()).toBe('live');
  await connect();
  expect(verdict()).toBe('HOST_NOT_PINNED');
});

test('a swapped host is not served, and cannot take the pin away', async () => {
  const { connect, push, verdict, link, store } = setUp();
  await connect(impostor);
  await push({}, impostor);
  expect(verdict()).toBe('HOST_NOT_PINNED');
  expect(link.status).toEqual({ state: 'unpinned', keyId: keyId(impostor.publicKey), replaces: true });
  await link.receive({ type: 'enclave_revoked' });
  expect(store.state.pin).toBe(genuine.publicKey);
});

test.each([
  ['claims the pinned key without holding it', ({ connect }) => connect(impostor, genuine.publicKey)],
  ['signs a push with another key', ({ push }) => push({ baseline: sign(newer) }, impostor)],
  ['forges a baseline', ({ push }) => push({ baseline: sign(nextBaseline(newer, { pageEval: true }), impostor) })],
  ['replays an older baseline', ({ push }) => push({ baseline: sign(older) })],
  ['drops the baseline', ({ push }) => push()],
  ['repeats a sequence number', ({ push }) => push({ baseline: sign(newer), sequence: 1 })],
  [
    'replays a push of an earlier connection',
    async ({ frame, connect, link }) => {
      const captured = frame({ baseline: sign(newer) });
      await connect();
      await link.receive(captured);
    },
  ],
])('a host that %s is compromised until the person pins again', async (_, misbehave) => {
  const browser = setUp();
  await browser.connect();
  await browser.push({ baseline: sign(newer) });
  await misbehave(browser);
  expect(browser.verdict()).toBe('HOST_NOT_PINNED');
  await browser.connect();
  await browser.push({ baseline: sign(newer) });
  expect(browser.link.status.state).toBe('compromised');
  await browser.link.pin(keyId(genuine.publicKey));
  expect(browser.verdict()).toBe('live');
});

test('a stop made with no host is sent to the next one', async () => {
  const { link, connect, push, controls, verdict } = setUp();
  await link.stop();
  controls.length = 0;
  await connect();
  await push();
  expect([verdict(), controls]).toEqual(['BRIDGE_KILLED', ['kill_engage']]);
});

test('a language chosen before pairing goes to a host that has none, and gives way to one that has', async () => {
  const { store, connect, push, controls } = setUp();
  await connect();
  await push();
  expect(controls).toEqual([]);
  await store.update({ language: 'zh_TW' });
  await push();
  expect([store.state.language, controls]).toEqual(['zh_TW', ['lang_set']]);
  await push({ language: 'en' });
  expect([store.state.language, controls]).toEqual(['en', ['lang_set']]);
});

/** The inbox of a browser, with a record of what got past it. */
function inboxOf(link) {
  const [sent, run, offerPairing] = [[], vi.fn(), vi.fn(async () => {})];
  const receive = createInbox({
    link,
    port: { send: (frame) => sent.push(frame) },
    sessions: { get: () => ({}), begin() {}, end() {}, isInFlight: () => true },
    pipeline: { run },
    approvals: { offerPairing },
    kit: { secrets: () => [] },
    publish() {},
  });
  async function call(sequence) {
    await receive({ type: 'call', id: 1, session: 's', tool: 'tab_list', args: {}, sequence });
    return sent.at(-1).error?.code ?? 'ok';
  }
  return { receive, call, run, offerPairing };
}

test('an unpinned host gets no policy applied, no prompt opened and no call run', async () => {
  const { store, link, connect, push } = setUp();
  await store.update({ pin: null });
  const before = store.state;
  const { receive, call, run, offerPairing } = inboxOf(link);
  await connect();
  await push({ baseline: sign(older), overlay: { disabledTools: ['tab_list'] }, killed: true });
  await expect(receive({ type: 'pair_request', code: 'A', client: { id: 'c' } })).rejects.toThrow('does not trust');
  expect(await call(1)).toBe('HOST_NOT_PINNED');
  expect(store.state).toBe(before);
  expect([run.mock.calls, offerPairing.mock.calls]).toEqual([[], []]);
});

test('a call runs only under the push that it names, and never overtakes a forged one', async () => {
  const { link, connect, push } = setUp();
  const { call, run } = inboxOf(link);
  await connect();
  await push();
  await push();
  expect([await call(1), await call(3), await call(2)]).toEqual(['PROTOCOL_MISMATCH', 'PROTOCOL_MISMATCH', 'ok']);
  const [, racing] = await Promise.all([push({}, impostor), call(2)]);
  expect(racing).toBe('HOST_NOT_PINNED');
  expect(run).toHaveBeenCalledOnce();
});

test('over any life cycle, calls are served only by a genuine host that has never misbehaved or been killed', async () => {
  const step = fc.constantFrom(
    'connect',
    'connect',
    'push',
    'push',
    'push',
    'impostor',
    'close',
    'kill',
    'forge',
    'unreadable',
  );
  const property = fc.property(fc.array(step, { maxLength: 10 }), async (steps) => {
    const { link, connect, push, verdict } = setUp();
    const model = { proved: false, pushed: false, barred: false };
    for (const name of steps) {
      if (name === 'connect' || name === 'impostor') await connect(name === 'connect' ? genuine : impostor);
      if (name === 'close') link.closed('gone');
      if (name === 'unreadable')
        await link.receive({ type: 'enclave_error', reason: 'record_unreadable', message: '' });
      if (name === 'push' || name === 'kill' || name === 'forge') {
        await push({ killed: name === 'kill' }, name === 'forge' ? impostor : genuine);
        model.pushed = model.proved;
        model.barred ||= model.proved && name !== 'push';
      } else Object.assign(model, { proved: name === 'connect', pushed: false });
      expect(verdict() === 'live').toBe(model.pushed && !model.barred);
    }
  });
  await fc.assert(property, runs(80));
});

test('a host whose record is damaged is refused, but is not told that it has lost its pin', async () => {
  const { link, connect, push, verdict } = setUp();
  await connect();
  await push();
  await link.receive({ type: 'enclave_error', reason: 'record_unreadable', message: '' });
  expect([verdict(), link.isPinned]).toEqual(['BRIDGE_KILLED', true]);
  await connect(impostor);
  expect([verdict(), link.isPinned]).toEqual(['HOST_NOT_PINNED', false]);
});
