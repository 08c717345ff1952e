import { GenkanError } from '@genkan/core';
import { refusals } from '@genkan/core/protocol';
import { matchesAnchor } from '../attest/anchor.js';
import type { Identity } from '../attest/identity.js';
import type { PairedClient, TrustState } from './record.js';

/** The paired client that a measured identity is, if any. What a client calls itself plays no part. */
export function findClient({ clients }: TrustState, identity: Identity): PairedClient | undefined {
  return clients.find(({ anchor }) => matchesAnchor(anchor, identity));
}

/** Why nobody is served now, if that is so. */
export function killRefusal({ killed, damage }: TrustState): GenkanError | undefined {
  if (damage) return new GenkanError('BRIDGE_KILLED', damage.message, damage.hint);
  return killed ? refusals.killed() : undefined;
}

/**
 * Decides whether a client is served. Ask again, with a fresh `read()`, for every call.
 * @throws `BRIDGE_KILLED` or `CLIENT_NOT_PAIRED`.
 */
export function admit(state: TrustState, identity: Identity): PairedClient {
  const killed = killRefusal(state);
  if (killed) throw killed;
  const client = findClient(state, identity);
  if (client) return client;
  throw new GenkanError(
    'CLIENT_NOT_PAIRED',
    'The person has not paired this client.',
    'Ask them to approve it in the browser, or with `genkan pair-client`.',
  );
}
