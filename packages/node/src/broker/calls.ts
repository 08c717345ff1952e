import { type EventEmitter, once } from 'node:events';
import { GenkanError, LIMITS, type ToolDefinition } from '@genkan/core';
import { parseArguments, refusals } from '@genkan/core/protocol';
import { tooLarge } from '../bridge/lines.js';
import type { Gate } from './gate.js';
import type { Hosts } from './hosts.js';
import type { Remote, SessionName } from './remote.js';
import { type Address, addressOf, rememberTabs, route } from './route.js';

export interface SessionState extends SessionName {
  current: string | undefined;
  used: Set<string>;
}

export interface Call {
  session: SessionState;
  tool: string;
  args: unknown;
  signal: AbortSignal;
  onWaiting(prompt: string | null): void;
}

export interface CallerParts {
  definitions: ReadonlyMap<string, ToolDefinition>;
  gate: Gate;
  hosts: Hosts;
  /** Emits `change` when the hosts or the trust record do. */
  changes: EventEmitter;
}

function unlessAborted(work: Promise<unknown>, signal: AbortSignal): Promise<unknown> {
  return new Promise((resolve, reject) => {
    const cancel = (): void => reject(refusals.cancelled());
    if (signal.aborted) cancel();
    signal.addEventListener('abort', cancel);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', cancel));
  });
}

function checkSendable(args: unknown): void {
  let json: string;
  try {
    json = JSON.stringify(args) ?? '';
  } catch (cause) {
    throw new GenkanError('INVALID_ARGUMENT', 'The arguments are not JSON.', 'Send plain values.', { cause });
  }
  if (Buffer.byteLength(json) > LIMITS.requestBytes) throw tooLarge('call', LIMITS.requestBytes);
}

/** Takes a call through the broker's own checks to the browser that it is for. */
export function createCaller({ definitions, gate, hosts, changes }: CallerParts): (call: Call) => Promise<unknown> {
  const tabs = new Map<number, Set<string>>();
  /** An extension's own tool is still a tool while its browser restarts. */
  const customNames = new Set<string>();

  const customTool = (name: string): { timeoutMs: number } | undefined =>
    hosts.remotes.flatMap(({ browser }) => browser.tools.custom).find((tool) => tool.name === name);

  async function nextChange(ms: number, signal: AbortSignal): Promise<void> {
    const done = new AbortController();
    const timer = setTimeout(() => done.abort(), ms);
    try {
      const changed = once(changes, 'change', { signal: done.signal }).catch(() => undefined);
      await unlessAborted(changed, signal);
    } finally {
      clearTimeout(timer);
      done.abort();
    }
  }

  /** Waits a little for `find` to succeed. Nothing has been sent yet, so waiting cannot repeat an action. */
  async function awaitHost<Found>(
    { tool, signal }: Call,
    find: () => Found | GenkanError,
  ): Promise<Found | GenkanError> {
    const deadline = performance.now() + LIMITS.hostWaitMs;
    for (;;) {
      const found = find();
      if (!(found instanceof GenkanError)) return found;
      const { failure } = hosts;
      if (failure && failure.code !== 'NOT_CONNECTED' && hosts.remotes.length === 0) throw failure;
      if (performance.now() >= deadline) return found;
      await nextChange(deadline - performance.now(), signal);
      await unlessAborted(hosts.settled(), signal);
      gate.pass(tool);
    }
  }

  function find(address: Address, { session, tool }: Call): Remote | GenkanError {
    // A custom tool has no `browser` argument, so it goes among the extensions that define it.
    const defining = hosts.remotes.filter(({ browser }) => browser.tools.custom.some(({ name }) => name === tool));
    const remotes = defining.length ? defining : hosts.remotes;
    // While a worker restarts, its old host may still be there. The newer one is the browser.
    const byId = new Map(remotes.map((remote) => [remote.browser.id, remote]));
    const browsers = [...byId.values()].map(({ browser }) => browser);
    const current = defining.length && !byId.has(session.current ?? '') ? undefined : session.current;
    const found = route(address, { current, used: session.used, tabs }, browsers);
    if ('browser' in found) return byId.get(found.browser) as Remote;
    return (remotes.length === 0 && hosts.failure) || found.absent;
  }

  function send(remote: Remote, call: Call): Promise<unknown> {
    const { timeoutMs = LIMITS.callMs } = customTool(call.tool) ?? definitions.get(call.tool) ?? {};
    return remote.call(call, timeoutMs);
  }

  /** Each browser answers with its own entry. One that refuses does not hide the others. */
  async function listBrowsers(call: Call): Promise<unknown> {
    await awaitHost(call, () => hosts.remotes[0] ?? refusals.connectionLost());
    if (hosts.remotes.length === 0 && hosts.failure) throw hosts.failure;
    const answers = await Promise.allSettled(
      hosts.remotes.map(async (remote) => {
        const { browsers } = (await send(remote, call)) as { browsers: object[] };
        // The host keeps the label, and it is the one that calls are routed by.
        return browsers.map((entry) => ({ ...entry, label: remote.browser.label }));
      }),
    );
    const outputs = answers.flatMap((answer) => (answer.status === 'fulfilled' ? [answer.value] : []));
    if (outputs.length === 0 && answers[0]?.status === 'rejected') throw answers[0].reason;
    return { browsers: outputs.flat() };
  }

  async function run(call: Call): Promise<unknown> {
    const { session, tool, args, signal } = call;
    if (!gate.measured) await unlessAborted(gate.measure(), signal);
    gate.pass(tool);
    const definition = definitions.get(tool);
    // The extension parses the arguments again by its own definition, so it is sent them as they came.
    const address = addressOf(tool, definition ? parseArguments(definition, args) : args);
    checkSendable(args);
    if (!hosts.upToDate) {
      await unlessAborted(hosts.connect(), signal);
      gate.pass(tool);
    }
    if (customTool(tool)) customNames.add(tool);
    if (!definition && !customNames.has(tool)) throw refusals.unknownTool(tool);
    if (tool === 'list_browsers') return listBrowsers(call);

    let remote = find(address, call);
    if (remote instanceof GenkanError) remote = await awaitHost(call, () => find(address, call));
    if (remote instanceof GenkanError) throw remote;
    const browser = remote.browser.id;
    session.used.add(browser);
    const output = await send(remote, call);
    // Listing another browser's tabs does not move the session there.
    const moves = address.tabIds.length > 0 || (address.labels.length > 0 && tool !== 'tab_list');
    if (moves || (session.current === undefined && address.labels.length === 0)) session.current = browser;
    if (tool !== 'tab_list') session.worked = true;
    rememberTabs(tabs, browser, output);
    return output;
  }

  return async (call) => {
    try {
      return await run(call);
    } catch (thrown) {
      const error = GenkanError.wrap(thrown);
      // A kill or a revocation cuts connections, and is the better reason to give.
      if (error.code === 'CONNECTION_LOST') gate.check();
      throw error;
    }
  };
}
