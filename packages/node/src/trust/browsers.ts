import { GenkanError, LIMITS } from '@genkan/core';
import { digest } from '@genkan/core/protocol';
import { presenceRefusal } from '../presence/refusal.js';
import { type BrowserProfile, type Credential, isKnownExtension, type TrustRecord } from './record.js';

const LABEL_STEM_LENGTH = 190;

type Enrolments = Pick<TrustRecord, 'browsers' | 'extensions'>;

/** Names that differ only in letter case, or in how an accent is encoded, are one name. */
export const foldName = (name: string): string => name.normalize().toLowerCase();

/** `name`, or `name 2` and so on if it is taken. */
export function uniqueName(name: string, taken: string[]): string {
  const used = new Set(taken.map(foldName));
  let candidate = name;
  for (let n = 2; used.has(foldName(candidate)); n++) candidate = `${name.slice(0, LABEL_STEM_LENGTH)} ${n}`;
  return candidate;
}

/** How a passkey is named on screens and in the audit log. */
export function credentialFingerprint({ publicKey }: Credential): string {
  return digest(publicKey).slice(0, 16);
}

/** The passkeys of one extension, in every browser or in one. */
export function credentialsOf({ browsers }: Enrolments, extensionId: string, browser?: string): Credential[] {
  return browsers
    .filter((known) => known.extensionId === extensionId && (browser === undefined || known.id === browser))
    .flatMap((known) => known.credentials);
}

/**
 * Whether a passkey may enrol with nothing to vouch for it. A passkey cannot sign for another extension, so each has a
 * first use of its own; but once any passkey exists, only an extension that the person added gets one.
 */
export function isFirstUse(record: Enrolments, extensionId: string): boolean {
  if (isKnownExtension(record, extensionId)) return credentialsOf(record, extensionId).length === 0;
  return record.browsers.every(({ credentials }) => credentials.length === 0);
}

const placeholder = (id: string): string => `browser-${id.slice(0, 8)}`;

/** Whether the browser has yet to get a label from its own name. */
export function needsLabel({ browsers }: Enrolments, id: string): boolean {
  return !browsers.some((known) => known.id === id && known.label !== placeholder(id));
}

/** The record with one browser changed. */
export function updateBrowser(record: TrustRecord, id: string, update: Partial<BrowserProfile>): TrustRecord {
  if (!record.browsers.some((known) => known.id === id)) {
    throw new GenkanError('BROWSER_NOT_FOUND', 'The trust record has no such browser.', 'See `genkan enclave-status`.');
  }
  return { ...record, browsers: record.browsers.map((known) => (known.id === id ? { ...known, ...update } : known)) };
}

function otherLabels({ browsers }: TrustRecord, id: string): string[] {
  return browsers.filter((known) => known.id !== id).map(({ label }) => label);
}

/** The record with this browser in it. */
export function withBrowser(record: TrustRecord, id: string, extensionId: string, name = ''): TrustRecord {
  const known = record.browsers.find((browser) => browser.id === id);
  if (known && known.extensionId !== extensionId) {
    throw new GenkanError('INVALID_ARGUMENT', 'That browser id belongs to another extension.', 'Use an id of its own.');
  }
  if (!needsLabel(record, id)) return record;
  const label = uniqueName(name.trim() || placeholder(id), otherLabels(record, id));
  if (known) return updateBrowser(record, id, { label });
  const bare = record.browsers.filter(({ credentials }) => credentials.length === 0);
  const evicted = new Set(bare.slice(0, 1 - LIMITS.browsersWithoutPasskey));
  const kept = record.browsers.filter((browser) => !evicted.has(browser));
  return { ...record, browsers: [...kept, { id, label, extensionId, credentials: [] }] };
}

/** The record with a label that the person chose. */
export function renameBrowser(record: TrustRecord, id: string, label: string): TrustRecord {
  if (uniqueName(label, otherLabels(record, id)) !== label) {
    throw new GenkanError('INVALID_ARGUMENT', `Another browser is called ${JSON.stringify(label)}.`, 'Choose another.');
  }
  return updateBrowser(record, id, { label });
}

/** The record after an assertion. An authenticator that never counts reports zero every time. */
export function advanceCounter(record: TrustRecord, id: string, counter: number): TrustRecord {
  const owner = record.browsers.find(({ credentials }) => credentials.some((credential) => credential.id === id));
  const stored = owner?.credentials.find((credential) => credential.id === id);
  if (!owner || !stored) throw presenceRefusal('credential_not_enrolled');
  if ((counter > 0 || stored.counter > 0) && counter <= stored.counter) throw presenceRefusal('stale_counter');
  const credentials = owner.credentials.map((other) => (other === stored ? { ...stored, counter } : other));
  return updateBrowser(record, owner.id, { credentials });
}
