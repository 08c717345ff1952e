import { constants } from 'node:fs';
import { access } from 'node:fs/promises';
import { resolve } from 'node:path';
import { GenkanError, type HealthCheck } from '@genkan/core';
import { findBrowsers } from './browsers.js';
import { readText } from './files.js';
import { launcherPath, launcherScript } from './launcher.js';
import type { ManifestState } from './manifest.js';
import { programDigest, readInstallation } from './record.js';
import { inspectRegistration, type RegisterOptions, readRegistrations } from './register.js';

const FIX = 'Run `genkan doctor --fix`.';

const MANIFEST_FAULTS: Record<Exclude<ManifestState, 'ok'>, string> = {
  missing: 'There is no host manifest in',
  altered: 'The host manifest was edited or damaged in',
  foreign: 'A host manifest that starts another program is in',
};

function check(name: string, detail: string, fault: string | false): HealthCheck {
  return fault ? { name, status: 'fail', detail: fault, cure: FIX } : { name, status: 'ok', detail };
}

const canRun = (path: string): Promise<boolean> =>
  access(path, constants.X_OK).then(
    () => true,
    () => false,
  );

/** Checks what a browser needs in order to start the host: the record, Node, the program and the launcher. */
export async function checkInstallation(options: { home: string }): Promise<HealthCheck[]> {
  const home = resolve(options.home);
  const installation = await readInstallation(home).catch(GenkanError.wrap);
  if (installation instanceof GenkanError) return [check('Installation', '', installation.message)];
  if (!installation) {
    return [
      { name: 'Installation', status: 'fail', detail: `Nothing is installed in ${home}.`, cure: 'Run `genkan setup`.' },
    ];
  }
  const { runtime, program } = installation;
  const digest = await programDigest(program).catch(() => undefined);
  const launcher = launcherPath(home);
  const launches = (await canRun(launcher)) && (await readText(launcher)) === launcherScript(home, installation);
  return [
    check('Node', runtime, !(await canRun(runtime)) && `${runtime} is gone, perhaps removed by a version manager.`),
    check('Program', program, digest !== installation.digest && `${program} ${digest ? 'has changed' : 'is gone'}.`),
    check('Launcher', launcher, !launches && `${launcher} is missing, edited or not executable.`),
  ];
}

/** Checks that each browser will find the host for one extension. */
export async function checkRegistration(options: RegisterOptions): Promise<HealthCheck[]> {
  const registrations = await inspectRegistration(options).catch(GenkanError.wrap);
  if (registrations instanceof GenkanError) return [check('Registration', '', registrations.message)];
  if (!registrations.length) {
    return [
      {
        name: 'Registration',
        status: 'fail',
        detail: 'No browser was found.',
        cure: 'Start your browser once, then run `genkan doctor --fix`. Add `--user-data-dir` if it has its own folder.',
      },
    ];
  }
  const browsers = findBrowsers();
  const isNamed = Boolean(options.browsers?.length || options.manifestDirs?.length);
  const chosen = (await readRegistrations(options.home))[options.extensionId] ?? [];
  return registrations.map(({ place, state }) => {
    const browser = browsers.find(({ places }) => places.includes(place));
    const name = browser ? `Registration (${browser.title})` : 'Registration';
    const fault = state !== 'ok' && `${MANIFEST_FAULTS[state]} ${place}.`;
    const result = { ...check(name, place, fault), ...(browser && { browser: browser.name }) };
    // A browser that the person left out is no fault while another one works.
    const isLeftOut = state !== 'ok' && !isNamed && chosen.length > 0 && !chosen.includes(place);
    return isLeftOut ? { ...result, status: 'warn' } : result;
  });
}
