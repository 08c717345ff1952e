import { GenkanError, REFERENCE_EXTENSION } from '@genkan/core';
import { registerExtension } from '@genkan/node';
import {
  checkRegistration,
  parseExtensionId,
  readInstallation,
  readRegistrations,
  unregisterExtension,
} from '@genkan/node/admin';
import { type BrowserFlags, parseBrowserFlags } from '../browser-flags.js';
import { installProgram } from '../setup/stable-copy.js';
import { say, sayChecks, sayJson, sayTable } from '../terminal/output.js';
import { invalid } from '../terminal/values.js';
import { grant, openTrust, type ReportOptions, readIntact } from '../trust.js';

export async function addExtension(typed: string, flags: BrowserFlags): Promise<void> {
  const trust = openTrust();
  const { home } = trust;
  const extensionId = parseExtensionId(typed);
  const choice = parseBrowserFlags(flags);
  const { key } = await grant(trust, { type: 'extension_add', id: extensionId });
  if (!(await readInstallation(home))) await installProgram(home);
  if (!choice.browsers.length && !choice.manifestDirs.length) {
    // Browsers with their own folders cannot be found, but setup may have been told of them.
    const known = (await readRegistrations(home))[REFERENCE_EXTENSION.id] ?? [];
    if (process.platform !== 'win32') await registerExtension({ home, extensionId, manifestDirs: known });
  }
  await registerExtension({ home, extensionId, ...choice });
  say(`Allowed the extension ${extensionId}.`);
  sayChecks(await checkRegistration({ home, extensionId, ...choice }));
  say(`Next, ${key ? '' : 'run `genkan pair`, then '}pin the host key in that extension's options.`);
}

export async function listExtensions({ json }: ReportOptions): Promise<void> {
  const trust = openTrust();
  const registrations = await readRegistrations(trust.home);
  const extensions = [REFERENCE_EXTENSION.id, ...readIntact(trust).extensions].map((id) => ({
    id,
    builtIn: id === REFERENCE_EXTENSION.id,
    places: registrations[id] ?? [],
  }));
  if (json) return sayJson(extensions);
  const rows = extensions.map(({ id, builtIn, places }) => [
    id,
    builtIn ? 'built in' : 'added',
    places.join(', ') || 'nowhere',
  ]);
  sayTable([['ID', 'KIND', 'REGISTERED IN'], ...rows]);
}

export async function removeExtension(typed: string): Promise<void> {
  const trust = openTrust();
  const extensionId = parseExtensionId(typed);
  if (extensionId === REFERENCE_EXTENSION.id) {
    throw new GenkanError('INVALID_ARGUMENT', "That is Genkan's own extension.", 'Use `genkan uninstall`.');
  }
  if (!readIntact(trust).extensions.includes(extensionId)) {
    throw invalid(extensionId, 'an extension that was added', 'See `genkan extension list`.');
  }
  await trust.restrict({ type: 'extension_remove', id: extensionId });
  await unregisterExtension({ home: trust.home, extensionId });
  say(`Removed the extension ${extensionId}, with its passkeys and registrations.`);
}
