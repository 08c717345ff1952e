import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { GenkanError, type HealthCheck, REFERENCE_EXTENSION } from '@genkan/core';
import { installHost, registerExtension, type TrustStore } from '@genkan/node';
import { inspectRegistration, readInstallation } from '@genkan/node/admin';
import { type Agent, knownAgents } from '../agents/agents.js';
import { agentState, configureAgent, serverFor } from '../agents/configure.js';
import type { BrowserChoice } from '../browser-flags.js';
import { installProgram, isStableCopy } from '../setup/stable-copy.js';
import { grant } from '../trust.js';
import { checkHost, hasFailed } from './checks.js';

/** A repair says what it did, or nothing if there was no need. */
type Repair = () => Promise<string | undefined>;

async function mendHost(home: string): Promise<string | undefined> {
  if (!hasFailed(await checkHost(home))) return undefined;
  const recorded = await readInstallation(home).catch(() => undefined);
  // A host program that somebody installed through the SDK stays the host.
  const { program, runtime } =
    recorded && !isStableCopy(home) && existsSync(recorded.program)
      ? await installHost({ home, program: recorded.program })
      : (await installProgram(home)).installation;
  return `The host is now ${program}, on ${runtime}.`;
}

async function mendRegistration(home: string, extensionId: string, choice: BrowserChoice): Promise<string | undefined> {
  const options = { home, extensionId, ...choice, replaceForeign: true };
  const broken = (await inspectRegistration(options)).filter(({ state }) => state !== 'ok');
  await registerExtension(options);
  return broken.length ? `Registered ${extensionId} in ${broken.map(({ place }) => place).join(', ')}.` : undefined;
}

async function mendAgent(home: string, agent: Agent): Promise<string | undefined> {
  const installation = await readInstallation(home);
  const server = installation && serverFor(home, installation);
  try {
    if (!server || agentState(agent, server) !== 'outdated') return undefined;
  } catch {
    // The checks report a file that cannot be read.
    return undefined;
  }
  configureAgent(home, agent, server);
  return `${agent.title} now starts Genkan with ${server.command}.`;
}

async function mendRecord(trust: TrustStore): Promise<string | undefined> {
  if (!trust.read().damage) return undefined;
  await grant(trust, { type: 'recover' });
  const kept = join(trust.home, 'trust.json.damaged-*');
  return `The damaged record is kept as ${kept}. Run \`genkan setup\`, then \`genkan unkill\`.`;
}

/** Mends what needs no decision, and a damaged trust record once the person confirms. One failure stops no other. */
export async function runFixes(trust: TrustStore, choice: BrowserChoice): Promise<HealthCheck[]> {
  const { home } = trust;
  // A newer Genkan wrote that record. Repairs would put this older program in its place.
  if (trust.read().damage?.code === 'PROTOCOL_MISMATCH') return [];
  const repairs: Repair[] = [
    () => mendHost(home),
    ...[REFERENCE_EXTENSION.id, ...trust.read().extensions].map((id) => () => mendRegistration(home, id, choice)),
    ...knownAgents().map((agent) => () => mendAgent(home, agent)),
    () => mendRecord(trust),
  ];
  const outcomes: HealthCheck[] = [];
  for (const repair of repairs) {
    const done = await repair().catch(GenkanError.wrap);
    if (typeof done === 'string') outcomes.push({ name: 'Fixed', status: 'ok', detail: done });
    else if (done) outcomes.push({ name: 'Not fixed', status: 'fail', detail: done.message, cure: done.hint });
  }
  return outcomes;
}
