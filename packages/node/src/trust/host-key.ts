import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { GenkanError } from '@genkan/core';
import { createKeyPair, keyId } from '@genkan/core/protocol';
import type { AsyncEntry } from '@napi-rs/keyring';
import { loadNative } from '../attest/native.js';
import { readPrivateFile, writePrivateFile } from './private-file.js';
import type { HostKey, KeyStore } from './record.js';

const SECRET_BYTES = 256;

interface Vault {
  get(): Promise<string | null | undefined>;
  set(secret: string): Promise<void>;
  remove(): Promise<unknown>;
}

function fileVault(path: string): Vault {
  return {
    get: async () => readPrivateFile(path, SECRET_BYTES),
    set: async (secret) => writePrivateFile(path, secret),
    remove: async () => rmSync(path, { force: true }),
  };
}

function osVault(id: string): Vault {
  async function entry(): Promise<AsyncEntry> {
    const keyring = await loadNative('@napi-rs/keyring');
    // Unless told, Linux falls back to the kernel's keyring, which a reboot empties.
    return new keyring.AsyncEntry('genkan', id, { linux: { store: 'secret-service' } });
  }
  return {
    get: async () => (await entry()).getPassword(),
    set: async (secret) => (await entry()).setPassword(secret),
    remove: async () => (await entry()).deletePassword(),
  };
}

/** Each key has an entry of its own, so one that outlives its record is never picked up again. */
function vaultOf(home: string, { id, store }: HostKey): Vault {
  return store === 'file' ? fileVault(join(home, `host-key-${id}`)) : osVault(id);
}

function failure(verb: string, { store }: HostKey, cause: unknown, hint: string): GenkanError {
  const place = store === 'file' ? 'its file' : "the system's credential store";
  const message = `The host key could not be ${verb} ${place}: ${GenkanError.wrap(cause).message}`;
  return new GenkanError('HOST_NOT_PINNED', message, hint, { cause });
}

/** Mints a key and stores its secret half. It counts for nothing until the record names it. */
export async function createHostKey(home: string, store: KeyStore): Promise<HostKey> {
  const { publicKey, secretKey } = createKeyPair();
  const key = { id: keyId(publicKey), publicKey, store };
  try {
    await vaultOf(home, key).set(secretKey);
  } catch (error) {
    const hint =
      store === 'os'
        ? 'Unlock the store, or keep the key in a private file with `genkan pair --file-store`.'
        : `Check that ${home} can be written.`;
    throw failure('written to', key, error, hint);
  }
  return key;
}

/** The secret half of the key that the record names. */
export async function loadSecretKey(home: string, key: HostKey): Promise<string> {
  try {
    const secret = await vaultOf(home, key).get();
    if (!secret) throw new Error('it is gone');
    if (createKeyPair(secret).publicKey !== key.publicKey) throw new Error('another key is in its place');
    return secret;
  } catch (error) {
    throw failure('read from', key, error, 'Unlock the store if it is locked. Otherwise run `genkan pair --reset`.');
  }
}

/** Deletes the secret half of a key that the record does not name. */
export async function destroyHostKey(home: string, key: HostKey): Promise<void> {
  await vaultOf(home, key).remove();
}
