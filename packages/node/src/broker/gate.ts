import { GenkanError, type Policy } from '@genkan/core';
import { isToolEnabled, refusals } from '@genkan/core/protocol';
import type { Identity } from '../attest/identity.js';
import { findClient, killRefusal } from '../trust/admit.js';
import type { TrustState } from '../trust/record.js';
import type { TrustStore } from '../trust/store.js';
import type { Client } from './client.js';

/** The broker's own look at the trust record. It refuses early; the host and the extension decide again. */
export interface Gate {
  /** Measures the client, which must be done before the first call passes. */
  measure(): Promise<void>;
  readonly measured: boolean;
  /** Takes note of a pairing that happens between checks. */
  observe(state: TrustState): void;
  /** Reads the record, and returns the policy in force. Throws if the switch is on or the client was revoked. */
  check(): Policy;
  /** Checks a call that has not been sent. No host will hear of it if it is refused, so that is audited here. */
  pass(tool: string): void;
}

export function createGate(trust: TrustStore, client: Client): Gate {
  let identity: Identity | undefined;
  let pairedAs: string | undefined;

  function observe(state: TrustState): boolean {
    const paired = identity && findClient(state, identity);
    pairedAs = paired?.name ?? pairedAs;
    return paired !== undefined;
  }

  function check(): Policy {
    const state = trust.read();
    const paired = observe(state);
    const killed = killRefusal(state);
    if (killed) throw killed;
    // A client that was never paired goes on to the host, which asks the person. One that they revoked does not nag.
    if (!paired && pairedAs !== undefined) throw refusals.revoked();
    return state.policy;
  }

  return {
    async measure() {
      identity = await client.identity();
    },
    get measured() {
      return identity !== undefined;
    },
    observe,
    check,
    pass(tool) {
      try {
        if (!isToolEnabled(check(), tool)) throw refusals.toolDisabled(tool);
      } catch (thrown) {
        const error = GenkanError.wrap(thrown);
        trust.audit.record({ kind: 'call', client: pairedAs, tool, outcome: error.code });
        throw error;
      }
    },
  };
}
