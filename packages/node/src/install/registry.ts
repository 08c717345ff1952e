import { GenkanError } from '@genkan/core';
import { loadNative } from '../attest/native.js';

/** The default values of keys under `HKCU\`, which is where Windows browsers look for host manifests. */
export interface Registry {
  get(key: string): string | undefined;
  set(key: string, value: string): void;
  remove(key: string): void;
}

/** `0x80000001`, sign-extended as the Windows headers do. */
const HKEY_CURRENT_USER = -0x7fff_ffff;
const REG_SZ = 1;
const RRF_RT_REG_SZ = 2;
const ERROR_FILE_NOT_FOUND = 2;
const LONGEST_PATH_BYTES = 65_536;

export const isRegistryKey = (place: string): boolean => place.startsWith('HKCU\\');

/** Calls the Win32 API, because `reg.exe` prints paths in the console's code page and so loses letters. */
export async function openRegistry(): Promise<Registry> {
  const advapi = (await loadNative('koffi')).default.load('advapi32.dll');
  const getValue = advapi.func(
    'long __stdcall RegGetValueW(intptr_t, str16, str16, uint32_t, void *, void *, _Inout_ uint32_t *)',
  );
  const setValue = advapi.func('long __stdcall RegSetKeyValueW(intptr_t, str16, str16, uint32_t, void *, uint32_t)');
  const deleteKey = advapi.func('long __stdcall RegDeleteKeyW(intptr_t, str16)');

  /** Whether the key was there. */
  function call(api: (...args: unknown[]) => number, key: string, ...args: unknown[]): boolean {
    const status = api(HKEY_CURRENT_USER, key.slice('HKCU\\'.length), ...args);
    if (status === 0 || status === ERROR_FILE_NOT_FOUND) return status === 0;
    throw new GenkanError(
      'EXECUTION_FAILED',
      `Windows refused access to ${key} (error ${status}).`,
      'Check whether a policy of your organisation locks that key.',
    );
  }

  return {
    get(key) {
      const data = Buffer.alloc(LONGEST_PATH_BYTES);
      const found = call(getValue, key, null, RRF_RT_REG_SZ, null, data, [data.length]);
      return found ? data.toString('utf16le').split('\0', 1)[0] : undefined;
    },
    set(key, value) {
      const data = Buffer.from(`${value}\0`, 'utf16le');
      call(setValue, key, null, REG_SZ, data, data.length);
    },
    remove(key) {
      call(deleteKey, key);
    },
  };
}
