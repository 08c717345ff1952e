import { type FSWatcher, watch } from 'node:fs';
import { GenkanError, REFERENCE_EXTENSION } from '@genkan/core';
import type { BridgeLink } from '../bridge/dial.js';
import { type BridgeEndpoint, findBridges } from '../bridge/endpoints.js';
import { ensurePrivateDirectory, runDirectory } from '../trust/home.js';
import { createRemote, type Remote } from './remote.js';

export interface HostsOptions {
  home: string;
  dial(endpoint: BridgeEndpoint): Promise<BridgeLink>;
  onConnect(remote: Remote): void;
  onDisconnect(remote: Remote): void;
  /** A browser came, went or described itself again, or a host could not be reached. */
  onChange(): void;
  /** How much longer a call may take while it waits for the person. */
  patienceMs(): number;
}

/** The hosts in `GENKAN_HOME/run`. Nothing here polls: a host is dialled when its file appears, or for a call. */
export interface Hosts {
  readonly remotes: readonly Remote[];
  /** Why a host that is running could not be reached. */
  readonly failure: GenkanError | undefined;
  /** Whether `connect` has nothing to do. */
  readonly upToDate: boolean;
  /** From now on every host is dialled. Resolves once those that are running have answered. */
  connect(): Promise<void>;
  /** Resolves once the dials under way have ended, leaving out those of hosts that failed before. */
  settled(): Promise<void>;
  keepAlive(on: boolean): void;
  close(): Promise<void>;
}

export function watchHosts({ home, dial, onConnect, onDisconnect, onChange, patienceMs }: HostsOptions): Hosts {
  const remotes = new Map<string, Remote>();
  const dials = new Map<string, Promise<void>>();
  const failures = new Map<string, GenkanError>();
  let folderFailure: GenkanError | undefined;
  let watcher: FSWatcher | undefined;
  let wanted = false;
  let stale = true;
  let held = false;
  let closed = false;

  function adopt(id: string, link: BridgeLink): void {
    const remote = createRemote(link, onChange, patienceMs);
    failures.delete(id);
    remotes.set(id, remote);
    onConnect(remote);
    void remote.ended.then(() => {
      remotes.delete(id);
      stale = true;
      onDisconnect(remote);
      onChange();
    });
  }

  async function reach(endpoint: BridgeEndpoint): Promise<void> {
    try {
      const link = await dial(endpoint);
      if (closed) link.close();
      else adopt(endpoint.id, link);
    } catch (thrown) {
      failures.set(endpoint.id, GenkanError.wrap(thrown));
      stale = true;
    }
    dials.delete(endpoint.id);
    onChange();
  }

  /** A watch dies with its folder, so each scan makes sure of the folder and starts a new one. */
  function renewWatch(): void {
    ensurePrivateDirectory(runDirectory(home));
    const previous = watcher;
    watcher = watch(runDirectory(home), { persistent: held }, () => scan(false));
    watcher.on('error', () => {
      stale = true;
    });
    previous?.close();
  }

  function dialRunning(retry: boolean): void {
    const running = findBridges(home);
    for (const id of failures.keys()) if (!running.some((endpoint) => endpoint.id === id)) failures.delete(id);
    for (const endpoint of running) {
      const { id, extensionId } = endpoint;
      // An idle agent takes no client slot. Only another extension may have tools that the list should already show.
      const due = wanted || extensionId !== REFERENCE_EXTENSION.id;
      if (due && !remotes.has(id) && !dials.has(id) && (retry || !failures.has(id))) dials.set(id, reach(endpoint));
    }
  }

  /** `full` is for a call. A change in the folder only dials what is new, so that no failure can feed itself. */
  function scan(full: boolean): void {
    if (closed) return;
    stale = !full;
    folderFailure = undefined;
    for (const step of full ? [renewWatch, () => dialRunning(true)] : [() => dialRunning(false)]) {
      try {
        step();
      } catch (cause) {
        stale = true;
        const message = `Genkan cannot watch for browsers: ${GenkanError.wrap(cause).message}`;
        folderFailure = new GenkanError('NOT_CONNECTED', message, 'Run `genkan doctor`.', { cause });
      }
    }
  }

  async function settled(): Promise<void> {
    await Promise.all([...dials].filter(([id]) => remotes.size === 0 || !failures.has(id)).map(([, done]) => done));
  }

  scan(true);
  return {
    get remotes() {
      return [...remotes.values()];
    },
    get failure() {
      return [...failures.values()].at(-1) ?? folderFailure;
    },
    get upToDate() {
      return wanted && !stale && dials.size === 0;
    },
    connect() {
      const first = !wanted;
      wanted = true;
      if (first || stale) scan(true);
      return settled();
    },
    settled,
    keepAlive(on) {
      held = on;
      if (on) watcher?.ref();
      else watcher?.unref();
    },
    async close() {
      closed = true;
      watcher?.close();
      for (const remote of remotes.values()) remote.close();
      await Promise.all([...remotes.values()].map(({ ended }) => ended));
    },
  };
}
