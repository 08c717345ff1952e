import { join, resolve } from 'node:path';
import { GenkanError } from '@genkan/core';
import { z } from 'zod';
import { writePrivateFile } from '../trust/private-file.js';
import { extensionIdSchema } from '../trust/record.js';
import { type BrowserName, findBrowsers, locateBrowser } from './browsers.js';
import { readText } from './files.js';
import { hostManifest, type ManifestState } from './manifest.js';

const registrationsSchema = z.record(extensionIdSchema, z.array(z.string().min(1)));

/** Which extension {@link registerExtension} registers, and with which browsers. */
export interface RegisterOptions {
  home: string;
  extensionId: string;
  /** With neither this nor `manifestDirs`: every browser found, and every place registered before. */
  browsers?: readonly BrowserName[];
  /** Folders for the manifest. A browser with its own user-data folder reads `NativeMessagingHosts` in it. */
  manifestDirs?: readonly string[];
  /** Replace a manifest of the same name that starts another program. By default it is left, and reported. */
  replaceForeign?: boolean;
}

/** One place where a browser looks for an extension's host, and what it finds there. */
export interface Registration {
  /** A folder, or on Windows a registry key. */
  place: string;
  state: ManifestState;
}

export const registrationsPath = (home: string): string => join(home, 'registrations.json');

/** For each registered extension id, the places that were given its manifest. */
export async function readRegistrations(home: string): Promise<Record<string, string[]>> {
  try {
    return registrationsSchema.parse(JSON.parse((await readText(registrationsPath(home))) ?? '{}'));
  } catch {
    // The list authorises nothing. Without it, only browsers with folders of their own must be named again.
    return {};
  }
}

function writeRegistrations(home: string, registrations: Record<string, string[]>): void {
  writePrivateFile(registrationsPath(home), `${JSON.stringify(registrations, null, 2)}\n`);
}

/**
 * Reads an extension's id, alone or in an address such as `chrome-extension://<id>/`.
 * @throws `INVALID_ARGUMENT` if there is none.
 */
export function parseExtensionId(text: string): string {
  const id = /^(?:chrome-extension:\/\/)?([^/]*)/.exec(text.trim().toLowerCase())?.[1] ?? '';
  if (extensionIdSchema.safeParse(id).success) return id;
  throw new GenkanError(
    'INVALID_ARGUMENT',
    `${JSON.stringify(text.slice(0, 100))} is not an extension id.`,
    'An id is 32 letters from a to p. Copy it from chrome://extensions, with Developer mode on.',
  );
}

/** What `registerExtension` would find, without changing anything. */
export async function inspectRegistration(options: RegisterOptions): Promise<Registration[]> {
  const { browsers = [], manifestDirs = [] } = options;
  const [home, extensionId] = [resolve(options.home), parseExtensionId(options.extensionId)];
  const named = [...browsers.flatMap((name) => locateBrowser(name).places), ...manifestDirs.map((dir) => resolve(dir))];
  const places = named.length
    ? named
    : [...findBrowsers().flatMap(({ places }) => places), ...((await readRegistrations(home))[extensionId] ?? [])];
  return Promise.all(
    [...new Set(places)].map(async (place) => ({ place, state: await hostManifest(home, extensionId, place).state() })),
  );
}

/**
 * Lets one extension start a home's native host, by writing a host manifest that names only its id.
 * It can be called again, and repairs what it finds.
 */
export async function registerExtension(options: RegisterOptions): Promise<Registration[]> {
  const [home, extensionId] = [resolve(options.home), parseExtensionId(options.extensionId)];
  const found = await inspectRegistration(options);
  const ours = found.filter(({ state }) => state !== 'foreign' || options.replaceForeign);
  const registrations = await readRegistrations(home);
  const places = new Set([...(registrations[extensionId] ?? []), ...ours.map(({ place }) => place)]);
  // Noted first, so that a failure halfway leaves nothing that uninstalling would miss.
  writeRegistrations(home, { ...registrations, [extensionId]: [...places] });
  for (const registration of ours.filter(({ state }) => state !== 'ok')) {
    await hostManifest(home, extensionId, registration.place).write();
    registration.state = 'ok';
  }
  return found;
}

/** Removes an extension's host manifests, but none that starts another program. Returns the places cleared. */
export async function unregisterExtension(options: { home: string; extensionId: string }): Promise<string[]> {
  const [home, extensionId] = [resolve(options.home), parseExtensionId(options.extensionId)];
  const ours = (await inspectRegistration({ home, extensionId })).filter(
    ({ state }) => state === 'ok' || state === 'altered',
  );
  for (const { place } of ours) await hostManifest(home, extensionId, place).remove();
  const { [extensionId]: forgotten, ...others } = await readRegistrations(home);
  if (forgotten) writeRegistrations(home, others);
  return ours.map(({ place }) => place);
}
