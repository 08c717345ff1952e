import { webOrigin } from '@genkan/core';
import type { Kit } from '../kit.js';
import { ENGINE_PORT, gatedOrigin } from '../page/protocol.js';
import { tabsService } from '../tabs/tabs.js';
import { type Address, Link } from './link.js';
import { createRefCounter } from './ref-counter.js';

/** Chrome delivers an engine's port before it reports the injection. This only bounds the wait if it has not. */
const CONNECT_MS = 1000;

/** A program's next call has come by then. */
const IDLE_MS = 150;

/** The links to the engines that are connected. */
export interface Engines {
  get(tabId: number, frameId: number): Link | undefined;
  inTab(tabId: number): Link[];
  /** Injects the engine into a frame. There is no link if the document's live origin is not approved. */
  connect(tabId: number, frameId: number): Promise<Link | undefined>;
}

/** Where a port comes from, if that is one of this extension's engines in a live web document. */
export function addressOf(sender: chrome.runtime.MessageSender | undefined, extensionId: string): Address | undefined {
  const { id, tab, frameId, documentId, documentLifecycle, url, origin: inherited } = sender ?? {};
  const origin = gatedOrigin(url, inherited);
  if (id !== extensionId || tab?.id === undefined || frameId === undefined || !documentId || !origin) return undefined;
  return documentLifecycle === 'active' ? { tabId: tab.id, frameId, documentId, origin } : undefined;
}

/** A model takes seconds over its next call. A first snapshot is faster if that time is used to warm the engine. */
async function rehearseIfIdle(link: Link | undefined): Promise<void> {
  await link?.settled;
  await new Promise((resolve) => setTimeout(resolve, IDLE_MS));
  if (link?.uses === 0) await link.call('rehearse', {}).answer;
}

export function enginesService(kit: Kit): Engines {
  const tabs = kit.use(tabsService);
  const links = new Map<string, Link>();
  const injections = new Map<string, { link: Promise<Link | undefined>; arrived(): void }>();
  const hooks = { lease: createRefCounter(), keepSecret: (value: string) => kit.keepSecret(value) };
  const keyOf = (tabId: number, frameId: number): string => `${tabId}/${frameId}`;
  const isAllowed = ({ origin }: { origin: string | undefined }): boolean =>
    kit.isLive() && kit.levelOf(origin) !== undefined;

  function letGo(which: (address: Address) => boolean): void {
    for (const link of [...links.values()]) if (which(link.address)) link.close();
  }

  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== ENGINE_PORT) return;
    const { tab, frameId = -1 } = port.sender ?? {};
    const key = keyOf(tab?.id ?? -1, frameId);
    const injection = injections.get(key);
    const address = addressOf(port.sender, chrome.runtime.id);
    // Only an engine that this worker has just injected is listened to.
    if (injection && address && isAllowed(address)) {
      links.get(key)?.close();
      links.set(key, new Link(port, address, hooks, () => links.delete(key)));
    } else port.disconnect();
    injection?.arrived();
  });
  // A port closes some time after its document has been replaced.
  chrome.webNavigation.onCommitted.addListener(({ tabId, frameId, documentId, url }) => {
    const link = links.get(keyOf(tabId, frameId));
    if (link && link.address.documentId !== documentId) link.close();
    const top = frameId !== 0 && links.get(keyOf(tabId, 0));
    if (top) top.mayHaveFrames = true;
    // An agent's own tab is about to be read, so its engine starts while the page loads. A failure is met again then.
    const isWanted = frameId === 0 && tabs.ownerOf(tabId) !== undefined && isAllowed({ origin: webOrigin(url) });
    if (isWanted)
      connect(tabId, frameId)
        .then(rehearseIfIdle)
        .catch(() => {});
  });
  kit.on('trustChanged', () => letGo((address) => !isAllowed(address)));
  kit.on('halted', () => letGo(() => true));

  async function inject(tabId: number, frameId: number, arrival: Promise<void>): Promise<Link | undefined> {
    const target = { tabId, frameIds: [frameId] };
    const injected = chrome.scripting.executeScript({ target, files: ['engine.js'], injectImmediately: true });
    try {
      await Promise.race([arrival, injected.then(() => new Promise((resolve) => setTimeout(resolve, CONNECT_MS)))]);
      return links.get(keyOf(tabId, frameId));
    } finally {
      injections.delete(keyOf(tabId, frameId));
    }
  }

  async function connect(tabId: number, frameId: number): Promise<Link | undefined> {
    const key = keyOf(tabId, frameId);
    const known = links.get(key) ?? injections.get(key)?.link;
    if (known) return known;
    const { promise, resolve } = Promise.withResolvers<void>();
    const link = inject(tabId, frameId, promise);
    injections.set(key, { link, arrived: resolve });
    return link;
  }

  return {
    get: (tabId, frameId) => links.get(keyOf(tabId, frameId)),
    inTab: (tabId) => [...links.values()].filter(({ address }) => address.tabId === tabId),
    connect,
  };
}
