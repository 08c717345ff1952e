import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { GenkanError } from '@genkan/core';
import type { Installation } from '@genkan/node/admin';
import type { Agent } from './agents.js';
import { SERVER_NAME, type Server } from './format.js';
import { openSettings, type Settings } from './settings-file.js';

/** `outdated` starts this program with another Node. `foreign` is a server of our name that somebody else wrote. */
export type AgentState = 'absent' | 'ok' | 'outdated' | 'foreign';

/** For each settings file, what had to be created around Genkan's entry. */
type Created = Record<string, 'file' | 'section' | undefined>;

const createdPath = (home: string): string => join(home, 'agents.json');

function readCreated(home: string): Created {
  try {
    return { ...JSON.parse(new TextDecoder().decode(readFileSync(createdPath(home)))) };
  } catch {
    // Without the note, uninstalling only leaves an empty section behind.
    return {};
  }
}

function noteCreated(home: string, path: string, created: Created[string]): void {
  const text = JSON.stringify({ ...readCreated(home), [path]: created }, null, 2);
  if (text === '{}') rmSync(createdPath(home), { force: true });
  else writeFileSync(createdPath(home), `${text}\n`, { mode: 0o600 });
}

/** How an agent starts Genkan. Paths are spelled out, because agents pass on little of the environment. */
export function serverFor(home: string, { runtime, program }: Pick<Installation, 'runtime' | 'program'>): Server {
  const server = { command: runtime, args: [program, 'mcp'] };
  return home === join(homedir(), '.genkan') ? server : { ...server, env: { GENKAN_HOME: home } };
}

function stateOf({ servers }: Settings, server: Server): AgentState {
  const entry = servers?.[SERVER_NAME] as Partial<Server> | null | undefined;
  if (entry === undefined) return 'absent';
  if (entry?.args?.[0] !== server.args[0]) return 'foreign';
  return entry?.command === server.command ? 'ok' : 'outdated';
}

function withSettings<T>(agent: Agent, use: (settings: Settings) => T): T {
  try {
    return use(openSettings(agent.path, agent.format));
  } catch (cause) {
    throw new GenkanError(
      'INVALID_ARGUMENT',
      `${agent.path} was left as it is: ${GenkanError.wrap(cause).message}.`,
      `Mend the file and run this command again, or edit its "${SERVER_NAME}" server by hand.`,
      { cause },
    );
  }
}

export function agentState(agent: Agent, server: Server): AgentState {
  return withSettings(agent, (settings) => stateOf(settings, server));
}

/** Adds Genkan to an agent's servers, or brings its entry up to date. */
export function configureAgent(home: string, agent: Agent, server: Server): void {
  withSettings(agent, (settings) => {
    const state = stateOf(settings, server);
    if (state === 'foreign') throw new Error(`it already has a "${SERVER_NAME}" server that starts something else`);
    if (state === 'outdated') settings.setCommand(server.command);
    if (state !== 'absent') return;
    settings.add(server);
    if (!settings.servers) noteCreated(home, agent.path, settings.exists ? 'section' : 'file');
  });
}

/** Removes the entry that {@link configureAgent} wrote, and says whether there was one. */
export function unconfigureAgent(home: string, agent: Agent, server: Server): boolean {
  const removed = withSettings(agent, (settings) => {
    const isOurs = ['ok', 'outdated'].includes(stateOf(settings, server));
    if (isOurs) settings.remove(readCreated(home)[agent.path]);
    return isOurs;
  });
  if (existsSync(home)) noteCreated(home, agent.path, undefined);
  return removed;
}
