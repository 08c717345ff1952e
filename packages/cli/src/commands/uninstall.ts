import { existsSync, lstatSync, readdirSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { isatty } from 'node:tty';
import { GenkanError } from '@genkan/core';
import { readInstallation, uninstallHost } from '@genkan/node/admin';
import { knownAgents } from '../agents/agents.js';
import { serverFor, unconfigureAgent } from '../agents/configure.js';
import { appProgram, removeProgram } from '../setup/stable-copy.js';
import { askYesNo } from '../terminal/ask.js';
import { say } from '../terminal/output.js';
import { openTrust } from '../trust.js';

/** `GENKAN_HOME` can be a folder with other things in it, so Genkan's files are named, and the rest stays. */
const OUR_FILES: [folder: string, names: RegExp][] = [
  ['images', /^[\da-f]{64}$/],
  ['run/pairing', /^[A-Z\d]+\.json$/],
  ['run/browsers', /^\d+\.json(?:\.tmp)?$/],
  ['run', /^[\da-f]{12}\.(?:json(?:\.tmp)?|sock)$/],
  [
    '.',
    /^(?:trust\.(?:lock|json(?:\.tmp|\.damaged-\d+)?)|audit\.(?:lock|log(?:\.1)?)|(?:policy-history|agents)\.json|host-key-[\da-f]{32})$/,
  ],
];

function removeOurFiles(home: string): void {
  for (const [name, ours] of OUR_FILES) {
    const folder = join(home, name);
    if (!existsSync(folder)) continue;
    for (const file of readdirSync(folder)) if (ours.test(file)) rmSync(join(folder, file), { force: true });
    if (!readdirSync(folder).length && !lstatSync(folder).isSymbolicLink()) rmdirSync(folder);
  }
}

export async function uninstall({ yes }: { yes?: boolean }): Promise<void> {
  const trust = openTrust();
  const { home } = trust;
  const question = `Remove Genkan from ${home}, with its key, clients, policy and audit log?`;
  if (!yes && isatty(0) && !(await askYesNo(question, false))) return say('Nothing was removed.');

  const installation = await readInstallation(home).catch(() => undefined);
  const server = serverFor(home, installation ?? { runtime: process.execPath, program: appProgram(home) });
  for (const agent of knownAgents()) {
    try {
      if (unconfigureAgent(home, agent, server)) say(`Removed Genkan from ${agent.title}.`);
    } catch (error) {
      const { message, hint } = GenkanError.wrap(error);
      say(`${agent.title}: ${message} ${hint}`);
    }
  }
  // This cuts off whoever is connected, and takes the key out of the system's credential store.
  const { key, clients, damage } = trust.read();
  if (key || clients.length) await trust.restrict({ type: 'revoke_all' });
  if (damage) say('The trust record is unreadable, so a key named "genkan" may remain in the credential store.');
  for (const place of await uninstallHost({ home })) say(`Removed the host manifest from ${place}.`);

  removeProgram(home);
  removeOurFiles(home);
  if (existsSync(home)) say(`Kept ${home}, for the files in it that are not Genkan's.`);
  say('Genkan is uninstalled. Remove its extension on chrome://extensions.');
}
