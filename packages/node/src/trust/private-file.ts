import { randomUUID } from 'node:crypto';
import {
  closeSync,
  constants,
  fchmodSync,
  fstatSync,
  fsyncSync,
  openSync,
  readFileSync,
  renameSync,
  rmSync,
  type Stats,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { ensurePrivateDirectory } from './home.js';

/** Whether a failure means that the path does not exist. */
export function isMissing(error: unknown): boolean {
  return (error as NodeJS.ErrnoException).code === 'ENOENT';
}

/** A file's bytes as text, without the byte order mark that some editors add. */
export const decodeText = (bytes: Uint8Array): string => new TextDecoder().decode(bytes);

/**
 * Runs `use` on a regular file of this user's, and closes it. A link is not followed, a pipe is not waited for, and a
 * looser mode is tightened on the open file.
 */
export function withPrivateFile<T>(path: string, flags: number, use: (fd: number, stats: Stats) => T): T {
  const fd = openSync(path, flags | constants.O_NOFOLLOW | constants.O_NONBLOCK, 0o600);
  try {
    const stats = fstatSync(fd);
    if (!stats.isFile()) throw new Error('it is not a regular file');
    if (process.getuid) {
      if (stats.uid !== process.getuid()) throw new Error('it belongs to another user');
      if (stats.mode & 0o077) fchmodSync(fd, 0o600);
    }
    return use(fd, stats);
  } finally {
    closeSync(fd);
  }
}

/** Reads one of this user's files, or `undefined` if there is none. A larger file than `maxBytes` is refused unread. */
export function readPrivateFile(path: string, maxBytes: number): string | undefined {
  try {
    return withPrivateFile(path, constants.O_RDONLY, (fd, { size }) => {
      if (size > maxBytes) throw new Error(`it has ${size} bytes, and the limit is ${maxBytes}`);
      return decodeText(readFileSync(fd));
    });
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}

/** Replaces a file atomically and durably, by way of `scratch`. Its folder must exist, and is left as it is. */
export function replaceFile(path: string, text: string, mode: number, scratch = `${path}.${randomUUID()}.tmp`): void {
  rmSync(scratch, { force: true });
  try {
    writeFileSync(scratch, text, { flag: 'wx', mode, flush: true });
    renameSync(scratch, path);
  } catch (error) {
    rmSync(scratch, { force: true });
    throw error;
  }
  // The rename survives a power cut only once its folder is flushed. Windows cannot open a folder for that.
  if (process.platform === 'win32') return;
  const folder = openSync(dirname(path), 'r');
  try {
    fsyncSync(folder);
  } finally {
    closeSync(folder);
  }
}

/**
 * Replaces a file with one that only this user can read, in a folder that only they can enter.
 * @param scratch - A writer that holds a lock names a fixed path, so that crashes leave at most one such file behind.
 */
export function writePrivateFile(path: string, text: string, scratch?: string): void {
  ensurePrivateDirectory(dirname(path));
  replaceFile(path, text, 0o600, scratch);
}
