import { isDeepStrictEqual } from 'node:util';
import { DEFAULT_POLICY, GenkanError, POLICY_FIELDS, type Policy } from '@genkan/core';
import { relaxedFields, restrictPolicy } from '@genkan/core/protocol';
import { anchorId } from '../attest/anchor.js';
import { advanceCounter, renameBrowser, updateBrowser, withBrowser } from './browsers.js';
import type { Restriction } from './changes.js';
import { effectivePolicy, type TrustRecord } from './record.js';

/** The fields in which `limit` is stricter than `policy`, at their stricter values. */
function tightenings(policy: Policy, limit: Partial<Policy>): Partial<Policy> {
  const stricter = restrictPolicy(policy, limit);
  const changed = POLICY_FIELDS.filter((field) => !isDeepStrictEqual(stricter[field], policy[field]));
  return Object.fromEntries(changed.map((field) => [field, stricter[field]]));
}

function restrictRecord(record: TrustRecord, patch: Partial<Policy>): TrustRecord {
  const policy = effectivePolicy(record);
  const relaxed = relaxedFields(policy, patch).filter((field) => !Array.isArray(patch[field]));
  if (relaxed.length > 0) {
    throw new GenkanError(
      'INVALID_ARGUMENT',
      `That would relax ${relaxed.join(', ')}, so it is no restriction.`,
      'Use `genkan policy set`, which asks the person.',
    );
  }
  return { ...record, overlay: { ...record.overlay, ...tightenings(policy, patch) } };
}

/** The baseline goes with the key that signed it. What it held that was stricter than the defaults stays. */
export function withoutKey(record: TrustRecord): TrustRecord {
  return { ...record, key: null, baseline: null, overlay: tightenings(DEFAULT_POLICY, effectivePolicy(record)) };
}

/** The record after a change that needs no proof. It never allows more than the record before. */
export function applyRestriction(record: TrustRecord, change: Restriction): TrustRecord {
  switch (change.type) {
    case 'kill':
      return { ...record, killed: true };
    case 'client_revoke': {
      const clients = record.clients.filter(({ anchor }) => anchorId(anchor) !== change.id);
      return { ...record, clients };
    }
    case 'policy_restrict':
      return restrictRecord(record, change.patch);
    case 'extension_remove':
      return {
        ...record,
        extensions: record.extensions.filter((id) => id !== change.id),
        browsers: record.browsers.filter(({ extensionId }) => extensionId !== change.id),
      };
    case 'browser_revoke':
      return updateBrowser(record, change.id, { credentials: [] });
    case 'key_revoke':
      return withoutKey(record);
    case 'revoke_all': {
      const browsers = record.browsers.map((browser) => ({ ...browser, credentials: [] }));
      return { ...withoutKey(record), clients: [], browsers };
    }
    case 'lang_set':
      return { ...record, language: change.language };
    case 'browser_rename':
      return renameBrowser(record, change.id, change.label);
    case 'browser_seen':
      return withBrowser(record, change.id, change.extensionId, change.name);
    case 'credential_used':
      return advanceCounter(record, change.id, change.counter);
  }
}
