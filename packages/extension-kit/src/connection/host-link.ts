import { GenkanError } from '@genkan/core';
import { createNonce, keyId, PROTOCOL_VERSION, refusals, signStatement, verifyStatement } from '@genkan/core/protocol';
import type { HostStatus } from '../gate/screens.js';
import { tighten } from '../state/ratchet.js';
import { UNGRANTED } from '../state/state.js';
import type { StateStore } from '../state/store.js';
import type { Inbound, NativePort } from './native-port.js';
import { type Verified, verifyPush } from './verify.js';

/** The frames by which a host earns, and keeps, this browser's trust. */
export type TrustFrame = Extract<
  Inbound,
  { type: 'host_hello' | 'enclave_proof' | 'enclave_error' | 'enclave_revoked' | 'state' }
>;

/** What one run of the host has shown. None of it outlives the port. */
interface Connection {
  nonce: string;
  sequence: number;
  provedKey?: string;
  /** The last push, kept unread until its key is pinned. */
  push?: { body: string; signature: string };
  /** The barrier: no call is served on this connection without it. */
  verified?: Verified;
  error?: { reason: string; message: string };
}

function browserName(): string {
  const { userAgentData } = navigator as { userAgentData?: { brands: { brand: string }[] } };
  const brand = userAgentData?.brands.find(({ brand }) => !/Chromium|Not.*Brand/.test(brand))?.brand;
  return brand?.replace(/^(Google|Microsoft) /, '') ?? 'Chromium';
}

/** Decides whether the host at the other end of the port is the pinned one, and applies what it pushes. */
export class HostLink {
  readonly #store: StateStore;
  readonly #port: Pick<NativePort, 'send' | 'control'>;
  readonly #extensionId: string;
  #connection: Connection | undefined;
  #closedBecause: string | undefined;

  constructor(store: StateStore, port: Pick<NativePort, 'send' | 'control'>, extensionId: string) {
    this.#store = store;
    this.#port = port;
    this.#extensionId = extensionId;
  }

  get browserId(): string {
    return keyId(this.#store.state.key.publicKey);
  }

  /** What the pinned host last pushed on this connection, unless it is no longer trusted. */
  get verified(): Verified | undefined {
    const { state, fault } = this.#store;
    return state.compromised || fault || state.pin !== this.#connection?.provedKey
      ? undefined
      : this.#connection?.verified;
  }

  /**
   * What the host is told. One that cannot read its record can prove nothing, but has not lost its pin by that, and is to
   * serve again the moment that it can.
   */
  get isPinned(): boolean {
    const { pin, compromised } = this.#store.state;
    return this.#isRecordUnreadable ? pin !== null && !compromised : this.verified !== undefined;
  }

  get #isRecordUnreadable(): boolean {
    return this.#connection?.error?.reason === 'record_unreadable';
  }

  /** Whether the host has answered the challenge, with a push if it is the pinned one. */
  get judged(): boolean {
    const state = this.status.state;
    return this.#connection !== undefined && state !== 'connecting';
  }

  get status(): HostStatus {
    const { state, fault } = this.#store;
    const { provedKey, error } = this.#connection ?? {};
    if (fault) return { state: 'error', reason: 'storage', message: fault };
    if (!this.#connection && this.#closedBecause) return { state: 'missing', message: this.#closedBecause };
    if (error) return { state: 'error', ...error };
    if (!provedKey) return state.compromised ? { state: 'compromised', keyId: null } : { state: 'connecting' };
    if (provedKey !== state.pin)
      return { state: 'unpinned', keyId: keyId(provedKey), replaces: state.pin !== null || state.compromised };
    if (state.compromised) return { state: 'compromised', keyId: keyId(provedKey) };
    return this.verified ? { state: 'pinned', keyId: keyId(provedKey) } : { state: 'connecting' };
  }

  /** Throws unless the host is pinned and the kill switch is off. */
  requireLive(): Verified {
    const { verified } = this;
    const { state, fault } = this.#store;
    if (fault) throw new GenkanError('BRIDGE_KILLED', fault, 'Tell the person.');
    if (this.#isRecordUnreadable) throw refusals.killed();
    if (!verified) throw refusals.notPinned();
    if (state.killed) throw refusals.killed();
    return verified;
  }

  closed(reason: string): void {
    this.#connection = undefined;
    this.#closedBecause = reason;
  }

  /** Takes effect before it returns, so the next frame is judged by it. */
  async receive(frame: TrustFrame): Promise<void> {
    if (frame.type === 'host_hello') return this.#challenge(frame);
    const connection = this.#connection;
    if (!connection) return;
    if (frame.type === 'state') {
      connection.push = frame;
      return this.#applyPush(connection);
    }
    const wasPinned = connection.provedKey === this.#store.state.pin;
    this.#connection = { nonce: connection.nonce, sequence: connection.sequence };
    if (frame.type === 'enclave_proof') return this.#judgeProof(this.#connection, frame);
    if (frame.type === 'enclave_error') {
      this.#connection.error = { reason: frame.reason, message: frame.message };
      return;
    }
    this.#connection.error = { reason: 'not_enrolled', message: 'The host key was destroyed.' };
    // Only the pinned host can take its pin back; otherwise any host could make its own key look like a first pairing.
    if (wasPinned) await this.#store.update({ pin: null, ...UNGRANTED });
  }

  /** Trusts the key whose fingerprint the person compared. Whatever that host has granted must then be accepted anew. */
  async pin(id: string): Promise<void> {
    const connection = this.#connection;
    if (!connection?.provedKey || keyId(connection.provedKey) !== id) {
      throw new GenkanError(
        'HOST_NOT_PINNED',
        'The host key is no longer the one that was shown.',
        'Compare the fingerprints again.',
      );
    }
    if (this.verified) return;
    connection.sequence = 0;
    connection.verified = undefined;
    const pinned = this.#store.update({
      pin: connection.provedKey,
      compromised: false,
      revokeUnsent: null,
      ...UNGRANTED,
    });
    await Promise.all([pinned, this.#applyPush(connection)]);
  }

  /** Forgets the host, and has it destroy its key, now or when it next connects. */
  async unpin(): Promise<void> {
    await this.#store.update({ pin: null, revokeUnsent: this.#store.state.pin, ...UNGRANTED });
    await this.#sendRevocation();
  }

  /** Sets this browser's latch first, so that stopping works with no host at all. */
  async stop(): Promise<void> {
    this.#store.note({ kind: 'kill' });
    await Promise.all([
      this.#store.update({ killed: true, killUnsent: !this.verified?.host.killed }),
      this.#sendKill(),
    ]);
  }

  #challenge({ protocol, nonce: hostNonce }: { protocol: number; nonce: string }): void {
    // A second hello would let a host rewind the sequence of this port.
    if (this.#connection) return;
    const nonce = createNonce();
    this.#connection = { nonce, sequence: 0 };
    if (protocol !== PROTOCOL_VERSION) {
      this.#connection.error = {
        reason: 'protocol_mismatch',
        message: `The host speaks protocol ${protocol}, and this extension ${PROTOCOL_VERSION}.`,
      };
    }
    const { publicKey, secretKey } = this.#store.state.key;
    const signature = signStatement(['browser', hostNonce, this.#extensionId], secretKey);
    this.#port.send({
      type: 'enclave_challenge',
      protocol: PROTOCOL_VERSION,
      nonce,
      browser: { publicKey, signature, name: browserName() },
    });
  }

  async #judgeProof(
    connection: Connection,
    { publicKey, signature }: { publicKey: string; signature: string },
  ): Promise<void> {
    if (verifyStatement(['host', connection.nonce, this.#extensionId, this.browserId], signature, publicKey)) {
      connection.provedKey = publicKey;
      await this.#sendRevocation();
    } else if (this.#store.state.pin) await this.#compromise('The host could not prove its key.');
  }

  async #applyPush(connection: Connection): Promise<void> {
    const { state } = this.#store;
    if (!connection.push || !state.pin || state.pin !== connection.provedKey || state.compromised) return;
    try {
      connection.verified = verifyPush(connection.push, { ...connection, pin: state.pin, revision: state.revision });
    } catch (error) {
      return this.#compromise(GenkanError.wrap(error).message);
    }
    const { host, offer } = connection.verified;
    connection.sequence = host.sequence;
    await Promise.all([
      this.#store.update({ ...tighten(state, offer), language: host.language ?? state.language }),
      this.#sendKill(),
    ]);
    // A language that was chosen here before pairing becomes the host's, unless the host has one.
    if (host.language === null && state.language !== 'auto') {
      await this.#port.control('lang_set', { language: state.language }).catch(() => null);
    }
  }

  #compromise(detail: string): Promise<void> {
    this.#store.note({ kind: 'host_compromised', detail: detail.slice(0, 200) });
    return this.#store.update({ compromised: true });
  }

  // A failure of either of these leaves its flag set, and the next push or proof tries again.
  async #sendKill(): Promise<void> {
    if (this.#store.state.killUnsent) await this.#port.control('kill_engage', {}).catch(() => null);
  }

  async #sendRevocation(): Promise<void> {
    if (!this.#connection?.provedKey || this.#store.state.revokeUnsent !== this.#connection.provedKey) return;
    await this.#port.control('enclave_revoke', {}).then(
      () => this.#store.update({ revokeUnsent: null }),
      () => null,
    );
  }
}
