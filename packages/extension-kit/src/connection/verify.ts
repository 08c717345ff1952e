import { type HostState, hostStateSchema, readBaseline, restrictPolicy, verifyStatement } from '@genkan/core/protocol';
import type { Offer } from '../state/ratchet.js';

/** What a push must be bound to. */
export interface Expected {
  pin: string;
  /** The nonce with which this connection challenged the host. */
  nonce: string;
  /** The last sequence number accepted on this connection. */
  sequence: number;
  /** The highest baseline revision ever seen under this pin. */
  revision: number;
}

/** A push that passed every check. */
export interface Verified {
  host: HostState;
  offer: Offer;
}

/** Checks a `state` frame, and throws with the reason if it is forged, replayed or stale. */
export function verifyPush({ body, signature }: { body: string; signature: string }, expected: Expected): Verified {
  if (!verifyStatement(['state', expected.nonce, body], signature, expected.pin))
    throw new Error('The state is not signed for this connection.');
  const host = hostStateSchema.parse(JSON.parse(body));
  if (host.sequence <= expected.sequence) throw new Error(`State ${host.sequence} came after ${expected.sequence}.`);
  if (host.baseline && !verifyStatement(['policy', host.baseline.body], host.baseline.signature, expected.pin)) {
    throw new Error('The policy is not signed by the pinned key.');
  }
  const baseline = readBaseline(host.baseline);
  if (baseline.revision < expected.revision)
    throw new Error(`Policy revision ${baseline.revision} came after ${expected.revision}.`);
  const policy = restrictPolicy(baseline.policy, host.overlay);
  return { host, offer: { ...baseline, policy, killed: host.killed, clientIds: host.clients.map(({ id }) => id) } };
}
