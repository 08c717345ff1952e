import { createHash } from 'node:crypto';
import { type FileHandle, open, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { writePrivateFile } from '../trust/private-file.js';
import { sha256Hex } from './identity.js';
import { sha256 } from './sha256.js';

const READ_BYTES = 1024 * 1024;
/** File times are coarse: a file that changed this recently could change again and keep its stamp. */
const SETTLED_MS = 2000;

/** No write leaves all of these as they were, because a process cannot set ctime. */
async function stampOf(file: FileHandle): Promise<{ stamp: string; settled: boolean }> {
  const { dev, ino, size, mtimeNs, ctimeNs, ctimeMs } = await file.stat({ bigint: true });
  return { stamp: [dev, ino, size, mtimeNs, ctimeNs].join(':'), settled: Date.now() - Number(ctimeMs) > SETTLED_MS };
}

async function hashContent(file: FileHandle): Promise<string> {
  const hash = createHash('sha256');
  // A stream would allocate the whole image, a chunk at a time, and much of that would stay resident.
  const buffer = Buffer.allocUnsafe(READ_BYTES);
  for (;;) {
    const { bytesRead } = await file.read(buffer);
    if (bytesRead === 0) return hash.digest('hex');
    hash.update(buffer.subarray(0, bytesRead));
  }
}

async function recall(entry: string, stamp: string): Promise<string | undefined> {
  const [kept, hash] = (await readFile(entry, 'utf8').catch(() => '')).split(' ');
  return kept === stamp ? sha256Hex.safeParse(hash).data : undefined;
}

function remember(entry: string, stamp: string, hash: string): void {
  try {
    writePrivateFile(entry, `${stamp} ${hash}`);
  } catch {
    // A cache that cannot be written only costs time.
  }
}

/**
 * The SHA-256 of the image that `source` opens. Hashing Node takes longer than the rest of a connection, so with a
 * `home` the result is kept there: one entry a `path`, good while the open file's stamp is the same.
 */
export async function hashImage(source: string, path: string, home: string | undefined): Promise<string> {
  const file = await open(source);
  try {
    const { stamp, settled } = await stampOf(file);
    const entry = home && settled ? join(home, 'images', sha256(path)) : undefined;
    const known = entry && (await recall(entry, stamp));
    if (known) return known;
    const hash = await hashContent(file);
    if ((await stampOf(file)).stamp !== stamp) throw new Error(`${path} changed while it was being measured`);
    if (entry) remember(entry, stamp, hash);
    return hash;
  } finally {
    await file.close();
  }
}
