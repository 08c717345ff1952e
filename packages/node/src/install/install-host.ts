import { realpath, rm, rmdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { writeText } from './files.js';
import { launcherPath, launcherScript, requireLaunchable } from './launcher.js';
import { type Installation, installationPath, programDigest, writeInstallation } from './record.js';
import { readRegistrations, registrationsPath, unregisterExtension } from './register.js';

/** What {@link installHost} installs, and where. */
export interface InstallOptions {
  home: string;
  /** The script to run as `<runtime> <program> host <extension origin>`. It must stay where it is. */
  program: string;
  /** The Node that runs it. By default, this one. */
  runtime?: string;
}

/** Makes a program the native host of a home: records it, and writes the launcher that browsers start. */
export async function installHost(options: InstallOptions): Promise<Installation> {
  const home = resolve(options.home);
  requireLaunchable(home);
  const installation: Installation = {
    version: 1,
    runtime: await realpath(options.runtime ?? process.execPath),
    program: await realpath(options.program),
    digest: await programDigest(options.program),
  };
  writeInstallation(home, installation);
  await writeText(launcherPath(home), launcherScript(home, installation), 0o700);
  return installation;
}

/** Undoes `installHost` and every registration. Returns the places that were cleared. */
export async function uninstallHost({ home }: { home: string }): Promise<string[]> {
  const cleared: string[] = [];
  for (const extensionId of Object.keys(await readRegistrations(home))) {
    cleared.push(...(await unregisterExtension({ home, extensionId })));
  }
  for (const path of [launcherPath(home), installationPath(home), registrationsPath(home)]) {
    await rm(path, { force: true });
  }
  // The folder stays if somebody else keeps files in it.
  await rmdir(dirname(launcherPath(home))).catch(() => {});
  return cleared;
}
