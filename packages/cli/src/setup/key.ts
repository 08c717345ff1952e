import { GenkanError } from '@genkan/core';
import type { HostKey, TrustStore } from '@genkan/node';
import { askYesNo, tell } from '../terminal/ask.js';
import { KEY_STORES } from '../trust.js';

async function mint(trust: TrustStore, fileStore: boolean): Promise<HostKey> {
  if (fileStore) return trust.mintKey({ store: 'file' });
  try {
    return await trust.mintKey({ store: 'os' });
  } catch (error) {
    tell('warn', GenkanError.wrap(error).message);
    // A failing store is never a reason to use a file unasked.
    if (await askYesNo('Keep the key in a file that only you can read instead?')) return mint(trust, true);
    throw error;
  }
}

/** The host key, minted if there is none. */
export async function ensureKey(trust: TrustStore, fileStore: boolean): Promise<HostKey> {
  const key = trust.read().key ? await trust.checkKey() : await mint(trust, fileStore);
  tell('success', `The host key is in ${KEY_STORES[key.store]}.`);
  return key;
}
