import { fingerprint } from '@genkan/core/protocol';
import { defaultHome } from '@genkan/node';
import { listConnectedBrowsers, listPairings, readInstallation } from '@genkan/node/admin';
import { say, sayJson, sayTable } from '../terminal/output.js';
import { openTrust, type ReportOptions, readIntact } from '../trust.js';
import { VERSION } from '../version.js';

export async function status({ json }: ReportOptions): Promise<void> {
  const trust = openTrust();
  const { home } = trust;
  const { killed, key, clients, policy } = readIntact(trust);
  const report = {
    version: VERSION,
    home,
    installed: (await readInstallation(home)) !== undefined,
    killed,
    fingerprint: key && fingerprint(key.id),
    browsers: listConnectedBrowsers(home).map(({ id, label, pinned }) => ({ id, label, pinned })),
    clients: clients.map(({ id, name, grade }) => ({ id, name, grade })),
    waiting: listPairings(home).map(({ code, name }) => ({ code, name })),
  };
  if (json) return sayJson(report);
  const browsers = report.browsers.map(({ label, pinned }) => (pinned ? label : `${label} (not paired)`));
  sayTable([
    [`Genkan ${VERSION}`, report.installed ? home : 'not installed: run `genkan setup`'],
    ['Kill switch', killed ? 'ON: release it with `genkan unkill`' : 'off'],
    ['Host key', report.fingerprint ?? 'none: run `genkan pair`'],
    ['Browsers', browsers.join(', ') || 'none connected'],
    ['Clients', clients.map(({ name }) => name).join(', ') || 'none paired'],
    ...report.waiting.map(({ code, name }) => ['Waiting', `${name}: run \`genkan pair-client ${code}\``]),
    ['Trusted input', policy.cdpMode ? 'on' : 'off'],
    ['Trusted sites', policy.trustedSites.join(', ') || 'none'],
  ]);
  say('', '`genkan doctor` checks each hop, and `genkan --help` lists the commands.');
}

/** `genkan` alone, on a terminal. */
export async function statusOrSetup(): Promise<void> {
  const home = defaultHome();
  if (await readInstallation(home)) return status({});
  const { askYesNo } = await import('../terminal/ask.js');
  if (await askYesNo(`Genkan is not set up. Install it in ${home}?`)) await (await import('./setup.js')).setup({});
}
