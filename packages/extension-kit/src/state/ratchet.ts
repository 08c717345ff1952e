import { POLICY_FIELDS, type Policy, type PolicyField } from '@genkan/core';
import { type Baseline, digest, relaxedFields, restrictPolicy } from '@genkan/core/protocol';
import type { TrustState } from './state.js';

/** What a verified push says. Its `policy` is the baseline under the overlay. */
export interface Offer extends Baseline {
  killed: boolean;
  clientIds: string[];
}

/** Grants that the host holds and this browser does not. */
export interface Grants {
  release: boolean;
  policy: Partial<Policy>;
}

const pick = (policy: Policy, fields: PolicyField[]): Partial<Policy> =>
  Object.fromEntries(fields.map((field) => [field, policy[field]]));

/** Applies all that an offer takes away, and nothing that it gives. */
export function tighten(state: TrustState, offer: Offer): TrustState {
  const policy = restrictPolicy(state.policy, offer.policy);
  const relaxed = relaxedFields(policy, offer.policy);
  const inForce = POLICY_FIELDS.filter((field) => !relaxed.includes(field) && offer.touched[field] !== undefined);
  return {
    ...state,
    killed: state.killed || offer.killed,
    killUnsent: state.killUnsent && !offer.killed,
    declined: offer.killed ? null : state.declined,
    revision: Math.max(state.revision, offer.revision),
    written: { ...state.written, ...Object.fromEntries(inForce.map((field) => [field, offer.touched[field]])) },
    policy,
    clients: state.clients.filter((id) => offer.clientIds.includes(id)),
  };
}

/**
 * What the person could accept. The overlay is unsigned, so a field that merely lost its restriction is not among them:
 * it takes a signed write that this browser has not yet seen in force.
 */
export function pendingGrants(state: TrustState, offer: Offer): Grants {
  const fields = relaxedFields(state.policy, offer.policy).filter(
    (field) => (offer.touched[field] ?? 0) > (state.written[field] ?? 0),
  );
  return { release: state.killed && !state.killUnsent && !offer.killed, policy: pick(offer.policy, fields) };
}

/** Names pending grants, so that what the person accepts is what they were shown. */
export function grantsDigest(grants: Grants, offer: Offer): string {
  return digest(JSON.stringify([offer.revision, grants]));
}

/** Puts in force what the person approved in this browser, as far as the host grants it too. */
export function accept(state: TrustState, offer: Offer, approved: Partial<Grants>): TrustState {
  const pending = pendingGrants(state, offer);
  const fields = POLICY_FIELDS.filter((field) => field in pending.policy && approved.policy?.[field] !== undefined);
  const policy = { ...state.policy, ...pick(restrictPolicy(offer.policy, approved.policy ?? {}), fields) };
  return tighten({ ...state, policy, killed: state.killed && !(pending.release && approved.release) }, offer);
}
