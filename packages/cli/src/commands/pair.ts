import { fingerprint } from '@genkan/core/protocol';
import type { HostKey } from '@genkan/node';
import { requireTerminal } from '@genkan/node/admin';
import { say, sayJson, sayTable } from '../terminal/output.js';
import { grant, KEY_STORES, openTrust, type ReportOptions, readIntact } from '../trust.js';

function sayKey({ id, store }: HostKey): void {
  say(`Fingerprint: ${fingerprint(id)}`, `The host key is kept in ${KEY_STORES[store]}.`);
}

export async function pair(options: { reset?: boolean; fileStore?: boolean }): Promise<void> {
  const trust = openTrust();
  if (readIntact(trust).key && !options.reset) {
    requireTerminal();
    say('There is a host key already. `genkan pair --reset` replaces it.');
  } else {
    await grant(trust, { type: 'key_reset', store: options.fileStore ? 'file' : 'os' });
  }
  sayKey(await trust.checkKey());
  say("Open the Genkan extension's options, and pin the key only if they show the same fingerprint.");
}

export async function enclaveStatus({ json }: ReportOptions): Promise<void> {
  const trust = openTrust();
  const state = readIntact(trust);
  const key = state.key && (await trust.checkKey());
  const browsers = state.browsers.map(({ id, label, extensionId, credentials }) => ({
    id,
    label,
    extensionId,
    passkeys: credentials.length,
  }));
  if (json) return sayJson({ enrolled: key !== null, key, fingerprint: key && fingerprint(key.id), browsers });
  if (key) sayKey(key);
  else say('There is no host key. Create one with `genkan pair`.');
  if (!browsers.length) return;
  say('');
  sayTable([['BROWSER', 'PASSKEYS', 'ID'], ...browsers.map(({ label, passkeys, id }) => [label, `${passkeys}`, id])]);
}
