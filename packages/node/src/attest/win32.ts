import type { LibraryHandle } from 'koffi';
import type { Koffi } from './native.js';

/** A `HANDLE` or an address. Only 64-bit Windows is supported. */
export type Handle = number | bigint;

/** The libraries that are called, with the two of libuv's functions that turn handles into descriptors and back. */
export function loadWin32(koffi: Koffi): {
  kernel32: LibraryHandle;
  advapi32: LibraryHandle;
  handleOf(fd: number): Handle;
  descriptorFor(handle: Handle): number;
  closeHandle(handle: Handle): void;
  localFree(memory: unknown): void;
  lastError(): number;
  /** Throws, with the system's error, unless a call succeeded. */
  must(ok: unknown, call: string): void;
} {
  if (koffi.sizeof('void *') !== 8) throw new Error('Genkan needs a 64-bit Node on Windows');
  const kernel32 = koffi.load('kernel32.dll');
  const node = koffi.load(null);
  const lastError = kernel32.func('uint32_t GetLastError()');
  return {
    kernel32,
    advapi32: koffi.load('advapi32.dll'),
    handleOf: node.func('intptr_t uv_get_osfhandle(int)'),
    descriptorFor: node.func('int uv_open_osfhandle(intptr_t)'),
    closeHandle: kernel32.func('int CloseHandle(intptr_t)'),
    localFree: kernel32.func('void *LocalFree(void *)'),
    lastError,
    must(ok, call) {
      if (!ok) throw new Error(`${call} failed with error ${lastError()}`);
    },
  };
}
