import { DEFAULT_POLICY, GenkanError, LIMITS } from '@genkan/core';
import { offscreenService } from './connection/wake.js';
import { pagesService } from './frames/pages.js';
import { routeScreens } from './gate/router.js';
import { createScreenHandlers } from './gate/screen-handlers.js';
import type { Tool } from './gate/tool.js';
import { viewOf } from './gate/view.js';
import type { Kit, KitEvents, Service } from './kit.js';
import { Runtime } from './runtime.js';
import { StateStore } from './state/store.js';
import { tabsService } from './tabs/tabs.js';

/** What a bridge serves. */
export interface BridgeOptions {
  tools: readonly Tool[];
}

function indexTools(tools: readonly Tool[]): Map<string, Tool> {
  const byName = new Map<string, Tool>();
  for (const tool of tools) {
    const { name } = tool.definition;
    if (byName.has(name))
      throw new GenkanError('INVALID_ARGUMENT', `Two tools are named ${name}.`, 'Rename one, or leave one out.');
    byName.set(name, tool);
  }
  return byName;
}

/**
 * Connects this extension to the native host and serves `tools` behind the gates. Call it once, at the top level of the
 * service worker, because Chrome wakes a worker only for listeners that it added at once.
 */
export function createBridge(options: BridgeOptions): Kit {
  const tools = indexTools(options.tools);
  const services = new Map<Service<unknown>, unknown>();
  const listeners: { [E in keyof KitEvents]: ((...args: KitEvents[E]) => void | Promise<void>)[] } = {
    sessionClosed: [],
    halted: [],
    trustChanged: [],
  };
  const started = Promise.withResolvers<Runtime>();
  let secrets: readonly string[] = [];
  let runtime: Runtime | undefined;

  const kit: Kit = {
    use<T>(service: Service<T>): T {
      if (!services.has(service)) services.set(service, service(kit));
      return services.get(service) as T;
    },
    ready: started.promise.then(() => undefined),
    policy: () => runtime?.store.state.policy ?? DEFAULT_POLICY,
    levelOf: (origin) => runtime?.sites.levelOf(origin),
    approvedOrigins: () => (runtime?.sites.allApproved ? 'all' : Object.keys(runtime?.store.state.sites ?? {})),
    isLive: () => runtime?.link.verified !== undefined && !runtime.store.state.killed,
    keepSecret(value) {
      if (!value || secrets.includes(value)) return;
      secrets = [...secrets, value].slice(-LIMITS.knownSecrets);
      // Session storage is in memory and closed to content scripts. It lets the next worker mask them too.
      void chrome.storage.session.set({ 'genkan.secrets': secrets });
    },
    secrets: () => secrets,
    on: (event, listener) => void listeners[event].push(listener),
  };

  const emit = async <E extends keyof KitEvents>(event: E, ...args: KitEvents[E]): Promise<void> => {
    const results = await Promise.allSettled(listeners[event].map(async (listener) => listener(...args)));
    for (const result of results)
      if (result.status === 'rejected') console.error(`Genkan: a listener of ${event} failed`, result.reason);
  };

  const start = async (): Promise<Runtime> => {
    const [store, kept] = await Promise.all([
      StateStore.open(async () => runtime?.refresh()),
      chrome.storage.session.get<Record<string, string[] | undefined>>('genkan.secrets'),
    ]);
    secrets = kept['genkan.secrets'] ?? [];
    const created = new Runtime({ tools, store, kit, emit, publish });
    await Promise.all([created.sites.followChrome(), created.sessions.restore(), created.windows.closeStale()]);
    runtime = created;
    created.port.connect();
    void kit.use(offscreenService).open();
    return created;
  };

  const publish = routeScreens(
    started.promise.then((ready) => ({ handlers: createScreenHandlers(ready), view: () => viewOf(ready) })),
  );
  const once =
    <Args extends unknown[]>(react: (ready: Runtime, ...args: Args) => unknown) =>
    (...args: Args): void => {
      started.promise.then((ready) => react(ready, ...args)).catch((error: unknown) => console.error('Genkan', error));
    };
  const connect = once(({ port }) => port.connect());
  const followChrome = once(({ sites }) => sites.followChrome());
  chrome.runtime.onStartup.addListener(connect);
  chrome.alarms.onAlarm.addListener(connect);
  chrome.permissions.onAdded.addListener(followChrome);
  chrome.permissions.onRemoved.addListener(followChrome);
  chrome.commands.onCommand.addListener(once(({ link }, command: string) => command === 'stop' && link.stop()));
  chrome.windows.onRemoved.addListener(
    once(async ({ windows, prompts }, windowId: number) => {
      const prompt = prompts.shown((await windows.promptIn(windowId)) ?? '');
      if (prompt) prompts.settle(prompt, { choice: 'closed' });
    }),
  );
  for (const service of [tabsService, pagesService, ...options.tools.flatMap((tool) => tool.services ?? [])])
    kit.use<unknown>(service);
  kit.use(tabsService).onChange(publish);
  started.resolve(start());
  return kit;
}
