import { GenkanError, type HealthCheck, REFERENCE_EXTENSION } from '@genkan/core';
import { fingerprint, verifyStatement } from '@genkan/core/protocol';
import { attestSelf, dialBridge, findBridges, type TrustState, type TrustStore } from '@genkan/node';
import {
  type ConnectedBrowser,
  checkInstallation,
  checkRegistration,
  findUnreachableBrowsers,
  type Installation,
  listConnectedBrowsers,
  listPairings,
  programDigest,
  readInstallation,
} from '@genkan/node/admin';
import { knownAgents } from '../agents/agents.js';
import { agentState, serverFor } from '../agents/configure.js';
import type { BrowserChoice } from '../browser-flags.js';
import { appExtension, runningProgram } from '../setup/stable-copy.js';
import { KEY_STORES } from '../trust.js';
import { checkLaunch } from './launch.js';

const ok = (name: string, detail: string): HealthCheck => ({ name, status: 'ok', detail });
const warn = (name: string, detail: string, cure: string): HealthCheck => ({ name, status: 'warn', detail, cure });

function failure(name: string, error: unknown): HealthCheck {
  const { message, hint } = GenkanError.wrap(error);
  return { name, status: 'fail', detail: message, cure: hint };
}

const attempt = (name: string, work: () => Promise<string>): Promise<HealthCheck> =>
  work().then(
    (detail) => ok(name, detail),
    (error) => failure(name, error),
  );

export const hasFailed = (checks: HealthCheck[]): boolean => checks.some(({ status }) => status === 'fail');

/** From the installation's files to a host that answers. */
export async function checkHost(home: string): Promise<HealthCheck[]> {
  const files = await checkInstallation({ home });
  return hasFailed(files) ? files : [...files, await checkLaunch(home)];
}

async function checkVersion({ digest }: Installation): Promise<HealthCheck[]> {
  if (digest === (await programDigest(runningProgram()))) return [];
  return [warn('Version', 'This is another build than the installed one.', 'Run `genkan setup` to install this one.')];
}

/** Browsers refuse a host whose policy was edited by hand, and nothing else on this side would say why. */
function checkSignature({ baseline, key }: TrustState): HealthCheck[] {
  if (!baseline || (key && verifyStatement(['policy', baseline.body], baseline.signature, key.publicKey))) return [];
  const cure = 'Undo the edit, or run `genkan pair --reset`. Then pair each browser again.';
  return [{ name: 'Policy', status: 'fail', detail: 'The signed policy in trust.json has been edited.', cure }];
}

async function checkTrust(trust: TrustStore): Promise<HealthCheck[]> {
  const { damage, killed, clients } = trust.read();
  if (damage) return [failure('Trust record', damage)];
  const names = clients.map(({ name }) => JSON.stringify(name)).join(', ');
  return [
    killed ? warn('Kill switch', 'It is on, so no agent is served.', 'Run `genkan unkill`.') : ok('Kill switch', 'off'),
    await attempt('Host key', async () => {
      const { id, store } = await trust.checkKey();
      return `${fingerprint(id)}, in ${KEY_STORES[store]}`;
    }),
    ...checkSignature(trust.read()),
    await attempt('Attestation', async () => {
      if ((await attestSelf({ home: trust.home })).program) return 'the system identifies programs';
      throw new GenkanError(
        'CLIENT_NOT_PAIRED',
        'The system will not identify this program.',
        'Run Genkan outside any sandbox.',
      );
    }),
    ok('Clients', names || "none is paired; an agent's first call asks you in the browser"),
    ...listPairings(trust.home).map(({ code, name }) =>
      warn('Clients', `${JSON.stringify(name)} is waiting.`, `If it is yours, run \`genkan pair-client ${code}\`.`),
    ),
  ];
}

async function checkBrowser(trust: TrustStore, browser: ConnectedBrowser): Promise<HealthCheck[]> {
  const { home } = trust;
  const name = `Browser (${browser.label})`;
  const options = `chrome-extension://${browser.extensionId}/options.html`;
  if (!browser.pinned) {
    const cure = `Open ${options}, compare the fingerprint with the one above, and pair.`;
    return [{ name, status: 'fail', detail: 'It has not pinned the host key.', cure }];
  }
  const checks = [ok(name, 'connected, with the host key pinned')];
  const { killed, browsers } = trust.read();
  if (!killed) {
    checks.push(
      await attempt(`Bridge (${browser.label})`, async () => {
        const endpoint = findBridges(home).find(({ pid }) => pid === browser.pid);
        if (!endpoint) throw new GenkanError('NOT_CONNECTED', 'Its host is not listening.', 'Restart the browser.');
        const link = await dialBridge({ home, endpoint, name: 'genkan doctor' });
        link.close();
        const { enabled, custom } = link.browser.tools;
        return `attested both ways; ${new Set([...enabled, ...custom.map((tool) => tool.name)]).size} tools`;
      }),
    );
  }
  if (!browsers.find(({ id }) => id === browser.id)?.credentials.length) {
    checks.push(warn(name, 'It has no passkey, so a click stands in for one.', `Add one at ${options}.`));
  }
  if (browser.userScripts === false) {
    const cure = `Turn on "Allow User Scripts" at chrome://extensions/?id=${browser.extensionId}.`;
    checks.push(warn(name, 'User scripts are off, so page scripts do not run.', cure));
  }
  return checks;
}

async function checkBrowsers(trust: TrustStore): Promise<HealthCheck[]> {
  const browsers = listConnectedBrowsers(trust.home);
  if (browsers.length) return (await Promise.all(browsers.map((browser) => checkBrowser(trust, browser)))).flat();
  const cure = `Open your browser. If Genkan is not on chrome://extensions, load ${appExtension(trust.home)} unpacked.`;
  return [warn('Browser', 'None is connected.', cure)];
}

function checkAgents(home: string, installation: Installation): HealthCheck[] {
  return knownAgents().flatMap((agent): HealthCheck[] => {
    const name = `Agent (${agent.title})`;
    try {
      const state = agent.found && agentState(agent, serverFor(home, installation));
      if (state === 'ok') return [ok(name, agent.path)];
      if (state === 'outdated')
        return [warn(name, 'It starts Genkan with another Node.', 'Run `genkan doctor --fix`.')];
      return state === 'absent' ? [warn(name, 'It does not have Genkan.', 'To add it, run `genkan setup`.')] : [];
    } catch (error) {
      return [{ ...failure(name, error), status: 'warn' }];
    }
  });
}

/** Every hop between an agent and a page, starting with those that the others need. */
export async function runChecks(trust: TrustStore, choice: BrowserChoice): Promise<HealthCheck[]> {
  const { home } = trust;
  const installation = await readInstallation(home).catch(() => undefined);
  const checks = [...(await checkHost(home)), ...(installation ? await checkVersion(installation) : [])];
  checks.push(...findUnreachableBrowsers());
  checks.push(...(await checkRegistration({ home, extensionId: REFERENCE_EXTENSION.id, ...choice })));
  for (const extensionId of trust.read().extensions) {
    const added = await checkRegistration({ home, extensionId, ...choice });
    checks.push(...added.map((check) => ({ ...check, name: `${check.name} of ${extensionId}` })));
  }
  checks.push(...(await checkTrust(trust)));
  if (installation) checks.push(...(await checkBrowsers(trust)), ...checkAgents(home, installation));
  return checks;
}
