import { constants } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GenkanError } from '@genkan/core';
import { ensurePrivateDirectory } from './home.js';
import { withPrivateFile } from './private-file.js';

const LOCK_WAIT_MS = 10_000;
const FLOCK_EXCLUSIVE_NOW = 2 | 4;
const LOCKFILE_EXCLUSIVE_NOW = 2 | 1;
const OVERLAPPED_BYTES = 32;

/** Takes the lock on an open file if it is free. Closing the file, or dying, releases it. */
type TryLock = (fd: number) => boolean;

function loadTryLock(): TryLock {
  const koffi: typeof import('koffi') = createRequire(import.meta.url)('koffi');
  if (process.platform !== 'win32') {
    const flock = koffi.load(null).func('int flock(int fd, int operation)');
    return (fd) => flock(fd, FLOCK_EXCLUSIVE_NOW) === 0;
  }
  const handleOf = koffi.load(process.execPath).func('intptr_t uv_get_osfhandle(int fd)');
  const lockFile = koffi
    .load('kernel32.dll')
    .func('int __stdcall LockFileEx(intptr_t, uint32_t, uint32_t, uint32_t, uint32_t, void *)');
  return (fd) => lockFile(handleOf(fd), LOCKFILE_EXCLUSIVE_NOW, 0, 1, 0, Buffer.alloc(OVERLAPPED_BYTES)) !== 0;
}

/** A lock that the kernel shares between processes. Work under it is synchronous, so nobody holds it while waiting. */
export interface FileLock {
  /** Runs `work` if the lock is free now. */
  attempt<T>(work: () => T): { value: T } | undefined;
  /** Runs `work` once the lock is free. */
  hold<T>(work: () => T): Promise<T>;
}

/** Opens the lock that the file at `path` stands for. */
export function openFileLock(path: string): FileLock {
  let tryLock: TryLock | undefined;

  function attempt<T>(work: () => T): { value: T } | undefined {
    ensurePrivateDirectory(dirname(path));
    return withPrivateFile(path, constants.O_RDWR | constants.O_CREAT, (fd) => {
      tryLock ??= loadTryLock();
      return tryLock(fd) ? { value: work() } : undefined;
    });
  }

  async function hold<T>(work: () => T): Promise<T> {
    const deadline = performance.now() + LOCK_WAIT_MS;
    while (performance.now() < deadline) {
      const done = attempt(work);
      if (done) return done.value;
      // A blocking flock could not be given a deadline.
      await sleep(1 + Math.random() * 4);
    }
    throw new GenkanError(
      'TIMEOUT',
      `Another process has held ${path} for ${LOCK_WAIT_MS / 1000} s.`,
      'End any Genkan process that is suspended, then try again.',
    );
  }

  return { attempt, hold };
}
