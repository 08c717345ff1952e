import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { DEFAULT_POLICY, GenkanError, LIMITS, type Policy, type PolicyRevision } from '@genkan/core';
import { readBaseline, type SignedBaseline, signedBaselineSchema, verifyStatement } from '@genkan/core/protocol';
import { z } from 'zod';
import { readPrivateFile, writePrivateFile } from './private-file.js';
import type { HostKey } from './record.js';

/** The whole history fits in one frame to the browser. */
const HISTORY_BYTES = 3 * LIMITS.trustRecordBytes;

const entrySchema = z.strictObject({ time: z.string(), auth: z.string(), baseline: signedBaselineSchema });
type Entry = z.infer<typeof entrySchema>;

const pathIn = (home: string): string => join(home, 'policy-history.json');

function readEntries(home: string): (Entry & PolicyRevision)[] {
  try {
    const entries = z.array(entrySchema).parse(JSON.parse(readPrivateFile(pathIn(home), HISTORY_BYTES) ?? '[]'));
    return entries.map((entry) => ({ ...entry, ...readBaseline(entry.baseline) }));
  } catch (cause) {
    const hint = 'Delete it. The policy in force does not depend on it.';
    throw new GenkanError('EXECUTION_FAILED', `${pathIn(home)} cannot be read.`, hint, { cause });
  }
}

/** The signed writes that are still kept, oldest first. */
export function readHistory(home: string): PolicyRevision[] {
  return readEntries(home).map(({ revision, time, auth, policy }) => ({ revision, time, auth, policy }));
}

/** Adds a signed write, and lets the oldest go. Call it under the record's lock. */
export function appendHistory(home: string, baseline: SignedBaseline, auth: string): void {
  const added = { time: new Date().toISOString(), auth, baseline };
  // A first revision means a new key, and the entries before it were signed by another.
  const earlier = readBaseline(baseline).revision > 1 ? readEntries(home) : [];
  const kept: string[] = [];
  let bytes = 1;
  for (const entry of [...earlier, added].slice(-LIMITS.policyHistoryEntries).reverse()) {
    const text = JSON.stringify({ time: entry.time, auth: entry.auth, baseline: entry.baseline });
    bytes += Buffer.byteLength(text) + 1;
    if (bytes > HISTORY_BYTES) break;
    kept.unshift(text);
  }
  writePrivateFile(pathIn(home), `[${kept.join(',')}]`, `${pathIn(home)}.tmp`);
}

/** Forgets the history, when the key that signed it is gone. */
export function clearHistory(home: string): void {
  rmSync(pathIn(home), { force: true });
}

/** The policy of an earlier revision, if `key` signed it. */
export function policyAt(home: string, revision: number, key: HostKey): Policy {
  if (revision === 0) return DEFAULT_POLICY;
  const entry = readEntries(home).findLast((candidate) => candidate.revision === revision);
  if (entry && verifyStatement(['policy', entry.baseline.body], entry.baseline.signature, key.publicKey)) {
    return entry.policy;
  }
  throw new GenkanError(
    'INVALID_ARGUMENT',
    `The history has no revision ${revision} that the host key signed.`,
    'Choose one from `genkan policy history`.',
  );
}
