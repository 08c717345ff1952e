import { EventEmitter } from 'node:events';
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  type BrowserTool,
  browserTools,
  GenkanError,
  LIMITS,
  type ListedTool,
  type ToolDefinition,
} from '@genkan/core';
import { listTool } from '@genkan/core/protocol';
import { defaultHome } from '../trust/home.js';
import { openTrustStore } from '../trust/store.js';
import { createCaller, type SessionState } from './calls.js';
import { availableTools } from './catalog.js';
import { createClient } from './client.js';
import { createGate } from './gate.js';
import { watchHosts } from './hosts.js';
import type { Remote } from './remote.js';
import { createSession } from './session.js';
import type { Broker, BrokerEvents, BrokerOptions, BrowserInfo, Session } from './types.js';

const infoOf = ({ browser: { id, label } }: Remote): BrowserInfo => ({ id, label });

/**
 * Opens an agent's way to the person's browsers. No browser need be running: the broker connects on first use, and
 * again by itself. While idle it does not keep the process alive.
 * @example
 * ```ts
 * await using broker = await createBroker();
 * const { text } = await broker.session().call('page_snapshot');
 * ```
 */
export async function createBroker<const Tool extends ToolDefinition = BrowserTool>(
  options: BrokerOptions<Tool> = {},
): Promise<Broker<Tool>> {
  const home = resolve(options.home ?? defaultHome());
  const client = createClient(home, options);
  const trust = openTrustStore({ home, surface: 'broker' });
  const gate = createGate(trust, client);
  const definitions = new Map<string, ToolDefinition>((options.tools ?? browserTools).map((tool) => [tool.name, tool]));
  const listings = [...definitions.values()].map(listTool);
  const sessions = new Map<SessionState, Session<Tool>>();
  const events = new EventEmitter().setMaxListeners(0);
  const changes = new EventEmitter().setMaxListeners(0);
  let closed = false;

  // Listeners run on their own stack, so one that throws cannot leave the broker half way through a change.
  function emit<Name extends keyof BrokerEvents>(event: Name, detail: BrokerEvents[Name]): void {
    queueMicrotask(() => events.emit(event, detail));
  }

  const hosts = watchHosts({
    home,
    dial: (endpoint) => client.dial(endpoint, [...sessions.keys()][0]?.label),
    onConnect(remote) {
      // A browser keeps a session only briefly for a broker that does not come back for it.
      for (const state of sessions.keys()) if (state.used.has(remote.browser.id)) remote.openSession(state);
      emit('browser', infoOf(remote));
    },
    onDisconnect: (remote) => emit('disconnected', infoOf(remote)),
    onChange: announce,
    patienceMs: () => LIMITS.approvalWaitMs + trust.read().policy.confirmTimeoutMs,
  });
  const run = createCaller({ definitions, gate, hosts, changes });

  function currentTools(): ListedTool[] {
    const offers = hosts.remotes.map(({ browser }) => browser.tools);
    return availableTools(listings, offers, trust.read().policy);
  }

  let announced = { tools: currentTools(), killed: trust.read().killed };
  function announce(): void {
    const now = { tools: currentTools(), killed: trust.read().killed };
    if (now.killed !== announced.killed) emit('killed', now.killed);
    if (!isDeepStrictEqual(now.tools, announced.tools)) emit('tools', now.tools);
    announced = now;
    changes.emit('change');
  }
  let unwatch: () => void;
  try {
    unwatch = trust.watch((state) => {
      gate.observe(state);
      announce();
    });
  } catch (cause) {
    await hosts.close();
    const message = `Genkan cannot use ${home} as its home: ${GenkanError.wrap(cause).message}`;
    throw new GenkanError('NOT_CONNECTED', message, 'Set GENKAN_HOME to a folder of your own.', { cause });
  }

  async function close(): Promise<void> {
    closed = true;
    unwatch();
    await Promise.all([...sessions.values()].map((session) => session.close()));
    await hosts.close();
    events.removeAllListeners();
  }

  const broker: Broker<Tool> = {
    get tools() {
      return currentTools();
    },
    get browsers() {
      return hosts.remotes.map(infoOf);
    },
    session({ label = '' } = {}) {
      const { session, state } = createSession(label, {
        broker,
        definitions,
        run,
        onPrompt: (prompt) => emit('prompt', prompt),
        onClose(ended) {
          sessions.delete(ended);
          for (const remote of hosts.remotes) remote.closeSession(ended);
        },
      });
      sessions.set(state, session);
      if (closed) void session.close();
      return session;
    },
    async connect() {
      await hosts.connect();
      return broker.browsers;
    },
    on(event, listener) {
      events.on(event, listener);
      hosts.keepAlive(events.listenerCount('browser') > 0);
      if (event === 'browser') void hosts.connect();
      return () => {
        events.off(event, listener);
        hosts.keepAlive(events.listenerCount('browser') > 0);
      };
    },
    close,
    [Symbol.asyncDispose]: close,
  };
  await hosts.settled();
  return broker;
}
