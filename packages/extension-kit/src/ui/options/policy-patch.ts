import { originPattern, POLICY_FIELDS, type Policy } from '@genkan/core';
import { relaxedFields } from '@genkan/core/protocol';
import { ALL_SITES } from '../../gate/screens.js';
import { request, requestOrigins, withPresence } from '../shared/worker.js';

/** The fields of `next` that differ from `current`. */
export function difference(current: Policy, next: Partial<Policy>): Partial<Policy> {
  const changed = POLICY_FIELDS.filter(
    (field) => field in next && JSON.stringify(next[field]) !== JSON.stringify(current[field]),
  );
  return Object.fromEntries(changed.map((field) => [field, next[field]]));
}

/** Asks Chrome for the sites that a patch opens. */
export function requestSitesOf({ allowAllSites, trustedSites = [] }: Partial<Policy>): Promise<void> {
  return requestOrigins(allowAllSites ? ALL_SITES : trustedSites.map(originPattern));
}

/** Writes a patch: freely if it only restricts, and otherwise with the person's presence. */
export async function writePolicy(current: Policy, patch: Partial<Policy>): Promise<void> {
  if (relaxedFields(current, patch).length === 0) {
    await request('policy_restrict', { patch });
    return;
  }
  await requestSitesOf(patch);
  await withPresence({ type: 'policy_set', patch });
}
