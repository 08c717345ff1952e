import { type Policy, refusals } from '@genkan/core';
import type { Identity } from '../attest/identity.js';
import { findClient, killRefusal } from '../trust/admit.js';
import type { TrustState } from '../trust/record.js';
import type { TrustStore } from '../trust/store.js';
import type { Client } from './client.js';

/** The broker's own look at the trust record. It refuses early; the host and the extension decide again. */
export interface Gate {
  /** Measures the client, once. */
  ready(): Promise<void>;
  /** Takes note of a pairing that happens between checks. */
  observe(state: TrustState): void;
  /** Reads the record, and returns the policy in force. Throws if the switch is on or the client was revoked. */
  check(): Policy;
}

export function createGate(trust: TrustStore, client: Client): Gate {
  let identity: Identity | undefined;
  let wasPaired = false;

  function observe(state: TrustState): boolean {
    const paired = identity !== undefined && findClient(state, identity) !== undefined;
    wasPaired ||= paired;
    return paired;
  }

  return {
    async ready() {
      identity ??= await client.identity();
    },
    observe,
    check() {
      const state = trust.read();
      const killed = killRefusal(state);
      if (killed) throw killed;
      // A client that was never paired goes on to the host, which asks the person. One that they revoked does not nag.
      if (!observe(state) && wasPaired) throw refusals.revoked();
      return state.policy;
    },
  };
}
