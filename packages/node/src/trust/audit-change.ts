import type { Policy } from '@genkan/core';
import { describeClient } from '../attest/anchor.js';
import type { AuditEvent } from '../audit/log.js';
import { credentialFingerprint } from './browsers.js';
import type { Grant, Restriction } from './changes.js';
import type { TrustState } from './record.js';

/** Lists come last. The log cuts a long detail, and a list of sites must not push a switch out of it. */
function describePatch(patch: Partial<Policy>): string {
  const fields = Object.entries(patch).sort(([, a], [, b]) => Number(Array.isArray(a)) - Number(Array.isArray(b)));
  return JSON.stringify(Object.fromEntries(fields));
}

/** How the audit log names a change to the state `before`. Bookkeeping has no line of its own. */
export function auditChange(change: Grant | Restriction, before: TrustState): AuditEvent | undefined {
  const kind = change.type;
  switch (change.type) {
    case 'browser_seen':
    case 'credential_used':
      return undefined;
    case 'client_pair': {
      const { grade, program } = describeClient(change.anchor, change.name);
      return { kind, client: change.name, detail: `${grade} ${program}` };
    }
    case 'client_revoke':
      return { kind, client: before.clients.find(({ id }) => id === change.id)?.name ?? change.id };
    case 'browser_revoke':
    case 'browser_rename':
      return { kind, browser: before.browsers.find(({ id }) => id === change.id)?.label ?? change.id };
    case 'credential_add':
      return { kind: 'enroll', detail: credentialFingerprint(change.credential) };
    case 'site_trust':
      return { kind, origin: change.origin };
    case 'policy_set':
    case 'policy_restrict':
      return { kind, detail: describePatch(change.patch) };
    default: {
      const { type: _, ...rest } = change;
      return { kind, detail: Object.values(rest).join(' ') || undefined };
    }
  }
}
