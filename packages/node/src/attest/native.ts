import { GenkanError } from '@genkan/core';

export type Koffi = typeof import('koffi').default;

interface NativeModules {
  koffi: { default: Koffi };
  '@napi-rs/keyring': typeof import('@napi-rs/keyring');
}

/** Loads a native module. Its name is a variable here, so that an embedder's bundler leaves it out without being told. */
export async function loadNative<Name extends keyof NativeModules>(name: Name): Promise<NativeModules[Name]> {
  try {
    return await import(/* webpackIgnore: true */ /* @vite-ignore */ name);
  } catch (cause) {
    const hint = `Install ${name} where this program can find it: a bundle cannot hold it.`;
    throw new GenkanError('EXECUTION_FAILED', `The native module ${name} did not load.`, hint, { cause });
  }
}
