import { GenkanError } from '@genkan/core';
import { type HostState, signStatement, type ToExtension } from '@genkan/core/protocol';
import { credentialFingerprint, credentialsOf } from '../trust/browsers.js';
import { loadSecretKey } from '../trust/host-key.js';
import { type HostKey, isKnownExtension, type TrustState } from '../trust/record.js';
import type { Browser, HostContext } from './context.js';

/** A locked credential store may ask the person each time that it is tried. */
const KEY_RETRY_MS = 10_000;

type Problem = Omit<Extract<ToExtension, { type: 'enclave_error' }>, 'type'>;

/** The host's side of its identity: the proof of its key, and the signed state that follows. */
export interface Enclave {
  /** Tells the extension whatever it has not yet heard of `state`. */
  update(state: TrustState): void;
  /** The number of the state that the extension has, or `undefined` while no key is proved. */
  sequence(): number | undefined;
}

/** The browser's label. */
export function labelOf({ browsers }: TrustState, browser: Browser): string {
  return browsers.find(({ id }) => id === browser.id)?.label ?? browser.name;
}

function viewOf(state: TrustState, browser: Browser, extensionId: string): Omit<HostState, 'sequence'> {
  return {
    killed: state.killed,
    baseline: state.baseline,
    overlay: state.overlay,
    clients: state.clients.map(({ id, name, grade, program }) => ({ id, name, grade, program })),
    label: labelOf(state, browser),
    passkeys: credentialsOf(state, extensionId, browser.id).map((credential) => ({
      fingerprint: credentialFingerprint(credential),
      enrolledAt: credential.enrolledAt,
    })),
    language: state.language,
  };
}

/** @param onKeyLoaded - Hears that `update` has more to say. */
export function createEnclave(context: HostContext, browser: Browser, onKeyLoaded: () => void): Enclave {
  const { trust, extensionId, send } = context;
  let loading: { id: string; secret?: string; failure?: { message: string; at: number } } | undefined;
  /** The key that was proved on this connection, and whether the proof still stands. */
  let proved: { id: string; standing: boolean } | undefined;
  let reported: string | undefined;
  let pushed: { state: TrustState; json: string } | undefined;
  let sequence = 0;

  function load(key: HostKey): void {
    const attempt: typeof loading = { id: key.id };
    loading = attempt;
    loadSecretKey(trust.home, key)
      .then(
        (secret) => Object.assign(attempt, { secret }),
        (thrown) => {
          const { message, hint } = GenkanError.wrap(thrown);
          attempt.failure = { message: `${message}. ${hint}`, at: performance.now() };
        },
      )
      .then(onKeyLoaded);
  }

  function report(problem: Problem): void {
    if (proved) proved.standing = false;
    if (reported === problem.message) return;
    reported = problem.message;
    send({ type: 'enclave_error', ...problem });
    context.audit({ kind: 'host_unproved', outcome: problem.reason });
  }

  function prove(key: HostKey, secret: string): void {
    const signature = signStatement(['host', browser.nonce, extensionId, browser.id], secret);
    send({ type: 'enclave_proof', publicKey: key.publicKey, signature });
    proved = { id: key.id, standing: true };
    reported = undefined;
    pushed = undefined;
  }

  function push(state: TrustState, secret: string): void {
    if (pushed?.state === state) return;
    const view = viewOf(state, browser, extensionId);
    const json = JSON.stringify(view);
    if (json !== pushed?.json) {
      const body = JSON.stringify({ sequence: ++sequence, ...view });
      send({ type: 'state', body, signature: signStatement(['state', browser.nonce, body], secret) });
    }
    pushed = { state, json };
  }

  function update(state: TrustState): void {
    const { key, damage } = state;
    if (!damage && proved && proved.id !== key?.id) {
      send({ type: 'enclave_revoked' });
      proved = undefined;
    }
    if (damage) {
      report({ reason: 'record_unreadable', message: `${damage.message} ${damage.hint}` });
    } else if (!isKnownExtension(state, extensionId)) {
      const message = `The host does not serve this extension. Run \`genkan extension add ${extensionId}\`.`;
      report({ reason: 'extension_unknown', message });
    } else if (!key) {
      report({ reason: 'not_enrolled', message: 'There is no host key. Run `genkan pair`.' });
    } else if (loading?.id !== key.id) {
      load(key);
    } else if (loading.failure) {
      report({ reason: 'key_unreadable', message: loading.failure.message });
      if (performance.now() - loading.failure.at > KEY_RETRY_MS) load(key);
    } else if (loading.secret) {
      if (!proved?.standing) prove(key, loading.secret);
      push(state, loading.secret);
    }
  }

  return { update, sequence: () => (proved?.standing ? sequence : undefined) };
}
