import { randomInt } from 'node:crypto';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { GenkanError, LIMITS } from '@genkan/core';
import { z } from 'zod';
import { type Anchor, anchorId, anchorSchema } from '../attest/anchor.js';
import { ensurePrivateDirectory, runDirectory } from './home.js';
import { readPrivateFile, writePrivateFile } from './private-file.js';
import { labelSchema } from './record.js';

/** No character that is easily taken for another. */
const ALPHABET = 'ABCDEFGHJKMNPQRSTUVWXYZ23456789';
const CODE_LENGTH = 6;
const FILE_BYTES = 64 * 1024;

const pairingSchema = z.strictObject({
  code: z.string().regex(/^[A-Z\d]+$/),
  name: labelSchema,
  anchor: anchorSchema,
  expires: z.int(),
});

/** An unpaired client that has asked to be served. Its code saves typing, and authorises nothing. */
export type PendingPairing = z.infer<typeof pairingSchema>;

const folderIn = (home: string): string => join(runDirectory(home), 'pairing');
const pathOf = (home: string, code: string): string => join(folderIn(home), `${code}.json`);

function readPairing(path: string): PendingPairing[] {
  try {
    const pairing = pairingSchema.parse(JSON.parse(readPrivateFile(path, FILE_BYTES) ?? ''));
    if (pairing.expires > Date.now()) return [pairing];
    rmSync(path, { force: true });
  } catch {
    // An unreadable request is no request: the client gets a new code when it calls again.
  }
  return [];
}

/** The clients that have asked in the last 15 minutes, oldest first. */
export function listPairings(home: string): PendingPairing[] {
  if (!existsSync(folderIn(home))) return [];
  return readdirSync(folderIn(home))
    .filter((name) => name.endsWith('.json'))
    .flatMap((name) => readPairing(join(folderIn(home), name)))
    .sort((a, b) => a.expires - b.expires);
}

/**
 * The request with this code, in any letter case and with any spaces or dashes.
 * @throws `INVALID_ARGUMENT` if there is none.
 */
export function findPairing(home: string, typed: string): PendingPairing {
  const code = typed.normalize('NFKC').replace(/[\s-]/g, '').toUpperCase();
  const pairing = listPairings(home).find((candidate) => candidate.code === code);
  if (pairing) return pairing;
  throw new GenkanError(
    'INVALID_ARGUMENT',
    `No client is waiting with the code ${JSON.stringify(code.slice(0, 20))}.`,
    'A code lasts 15 minutes. Let the client make a call, and use the code in its answer.',
  );
}

function createCode(): string {
  return Array.from({ length: CODE_LENGTH }, () => ALPHABET[randomInt(ALPHABET.length)]).join('');
}

function requestsOf(pending: PendingPairing[], anchor: Anchor): PendingPairing[] {
  const id = anchorId(anchor);
  return pending.filter((pairing) => anchorId(pairing.anchor) === id);
}

/** Files a client's request. While it is pending, the client has the same code in every browser. */
export function openPairing(home: string, name: string, anchor: Anchor, shownCode?: string): PendingPairing {
  ensurePrivateDirectory(runDirectory(home));
  const pending = listPairings(home);
  const [earlier] = requestsOf(pending, anchor);
  for (const { code } of pending.slice(0, 1 - LIMITS.pendingPairings)) rmSync(pathOf(home, code), { force: true });
  const code = shownCode ?? earlier?.code ?? createCode();
  const pairing = { code, name: earlier?.name ?? name, anchor, expires: Date.now() + LIMITS.pairingCodeMs };
  writePrivateFile(pathOf(home, code), JSON.stringify(pairing));
  return pairing;
}

/** Withdraws the requests of a client that is now paired. */
export function closePairing(home: string, anchor: Anchor): void {
  for (const { code } of requestsOf(listPairings(home), anchor)) rmSync(pathOf(home, code), { force: true });
}
