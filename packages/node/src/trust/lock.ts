import { constants } from 'node:fs';
import { dirname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { GenkanError, LIMITS } from '@genkan/core';
import { loadNative } from '../attest/native.js';
import { loadWin32 } from '../attest/win32.js';
import { ensurePrivateDirectory } from './home.js';
import { withPrivateFile } from './private-file.js';

const FLOCK_EXCLUSIVE_NOW = 2 | 4;
const LOCKFILE_EXCLUSIVE_NOW = 2 | 1;
const OVERLAPPED_BYTES = 32;

/** Takes the lock on an open file if it is free. Closing the file, or dying, releases it. */
type TryLock = (fd: number) => boolean;

async function loadTryLock(): Promise<TryLock> {
  const { default: koffi } = await loadNative('koffi');
  if (process.platform !== 'win32') {
    const flock = koffi.load(null).func('int flock(int fd, int operation)');
    return (fd) => flock(fd, FLOCK_EXCLUSIVE_NOW) === 0;
  }
  const { kernel32, handleOf } = loadWin32(koffi);
  const lockFile = kernel32.func('int __stdcall LockFileEx(intptr_t, uint32_t, uint32_t, uint32_t, uint32_t, void *)');
  return (fd) => lockFile(handleOf(fd), LOCKFILE_EXCLUSIVE_NOW, 0, 1, 0, Buffer.alloc(OVERLAPPED_BYTES)) !== 0;
}

/**
 * Runs `work` under a lock that the kernel shares between processes. The work is synchronous, so nobody holds the lock
 * while waiting for something else.
 */
export type FileLock = <T>(work: () => T) => Promise<T>;

/** Opens the lock that the file at `path` stands for. */
export function openFileLock(path: string): FileLock {
  let loading: Promise<TryLock> | undefined;

  return async (work) => {
    loading ??= loadTryLock();
    const tryLock = await loading;
    ensurePrivateDirectory(dirname(path));
    const deadline = performance.now() + LIMITS.recordLockMs;
    while (performance.now() < deadline) {
      const done = withPrivateFile(
        path,
        constants.O_RDWR | constants.O_CREAT,
        (fd) => tryLock(fd) && { value: work() },
      );
      if (done) return done.value;
      // A blocking flock could not be given a deadline.
      await sleep(1 + Math.random() * 4);
    }
    throw new GenkanError(
      'TIMEOUT',
      `Another process has held ${path} for ${LIMITS.recordLockMs / 1000} s.`,
      'End any Genkan process that is suspended, then try again.',
    );
  };
}
