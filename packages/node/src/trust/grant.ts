import { GenkanError, type Policy } from '@genkan/core';
import { nextBaseline, readBaseline, signStatement, verifyStatement } from '@genkan/core/protocol';
import { anchorId } from '../attest/anchor.js';
import { presenceRefusal } from '../presence/refusal.js';
import { credentialsOf, foldName, isFirstUse, uniqueName, updateBrowser, withBrowser } from './browsers.js';
import type { Grant } from './changes.js';
import { effectivePolicy, type HostKey, isKnownExtension, type TrustRecord } from './record.js';

type Of<Type extends Grant['type']> = Extract<Grant, { type: Type }>;

/** A grant that needs nothing but the record. */
export type PlainGrant = Of<'kill_release' | 'client_pair' | 'client_cap' | 'extension_add' | 'credential_add'>;

/** A grant that the host key signs. */
export type PolicyGrant = Of<'policy_set' | 'site_trust' | 'policy_rollback'>;

function pairClient(record: TrustRecord, { name, anchor, replace }: Of<'client_pair'>): TrustRecord {
  const id = anchorId(anchor);
  const others = record.clients.filter(
    (client) => anchorId(client.anchor) !== id && !(replace && foldName(client.name) === foldName(name)),
  );
  const taken = others.map((client) => client.name);
  const paired = { name: uniqueName(name, taken), anchor, pairedAt: new Date().toISOString() };
  return { ...record, clients: [...others, paired] };
}

function addCredential(record: TrustRecord, change: Of<'credential_add'>): TrustRecord {
  const { browser, extensionId, credential } = change;
  // Another browser may have enrolled while this one's authenticator was at work.
  if (change.firstUse && !isFirstUse(record, extensionId)) throw presenceRefusal('passkey_required');
  if (record.browsers.some(({ credentials }) => credentials.some(({ id }) => id === credential.id))) {
    throw presenceRefusal('already_enrolled');
  }
  const credentials = [...credentialsOf(record, extensionId, browser), credential];
  return updateBrowser(withBrowser(record, browser, extensionId), browser, { credentials });
}

/** The record after a grant. */
export function applyGrant(record: TrustRecord, change: PlainGrant): TrustRecord {
  switch (change.type) {
    case 'kill_release':
      return { ...record, killed: false };
    case 'client_pair':
      return pairClient(record, change);
    case 'client_cap':
      return { ...record, maxClients: change.max };
    case 'extension_add':
      return isKnownExtension(record, change.id)
        ? record
        : { ...record, extensions: [...record.extensions, change.id] };
    case 'credential_add':
      return addCredential(record, change);
  }
}

/** The patch that trusts one more site. It starts from what is enforced, so that sites withdrawn since stay withdrawn. */
export function trustSite(record: TrustRecord, origin: string): Partial<Policy> {
  return { trustedSites: [...new Set([...effectivePolicy(record).trustedSites, origin])] };
}

/** The record with `patch` signed into a new baseline. The overlay lets go of the fields that were written. */
export function signPolicy(record: TrustRecord, patch: Partial<Policy>, key: HostKey, secretKey: string): TrustRecord {
  const { baseline } = record;
  if (record.key?.id !== key.id) {
    throw new GenkanError('HOST_NOT_PINNED', 'The host key was replaced during the write.', 'Try again.');
  }
  // Signing on top of an edited baseline would vouch for the edit.
  if (baseline && !verifyStatement(['policy', baseline.body], baseline.signature, key.publicKey)) {
    throw new GenkanError(
      'HOST_NOT_PINNED',
      'The stored policy was not signed by the host key, so something has edited trust.json.',
      'Run `genkan pair --reset`, which starts from the default policy.',
    );
  }
  const body = JSON.stringify(nextBaseline(readBaseline(baseline), patch));
  const unwritten = Object.entries(record.overlay).filter(([field]) => patch[field as keyof Policy] === undefined);
  return {
    ...record,
    baseline: { body, signature: signStatement(['policy', body], secretKey) },
    overlay: Object.fromEntries(unwritten),
  };
}
