import { GenkanError, LIMITS, webOrigin } from '@genkan/core';
import { refusals } from '@genkan/core/protocol';
import { isPromptTab } from '../gate/prompt-windows.js';
import type { Kit, Session } from '../kit.js';
import { createBlock } from './block.js';
import { browsingWindow, createFocusKeeper } from './focus.js';
import { isInGroup, joinGroup, type Ownership } from './groups.js';
import { createTabLookup } from './lookup.js';
import { createQueue } from './queue.js';

/** A tab that a session may use. */
export interface Tab {
  readonly id: number;
  /** The committed address. It is page content until `origin` has passed the gate. */
  readonly url: string;
  /** `undefined` unless the address is http(s). */
  readonly origin: string | undefined;
  /** Whether the session owns it. Otherwise it is the person's. */
  readonly owned: boolean;
  /** The memory saver has unloaded it. */
  readonly discarded?: boolean;
  /** Chrome has stopped its scripts to save energy. */
  readonly frozen?: boolean;
}

/** Which session owns which tab. It survives a restart of the worker. */
export interface Tabs {
  /** Resolves once `ownerOf`, `ownedBy` and `currentOf` know what the last worker knew. */
  readonly ready: Promise<void>;
  /**
   * The tab that a call means, which becomes the session's current tab. With no id and no current tab, the person's
   * active tab, once. A discarded tab is not reloaded here, because its origin has not been gated yet.
   * @throws `TAB_NOT_FOUND` or `TAB_OWNED`.
   */
  resolve(session: Session, tabId: number | undefined): Promise<Tab>;
  /** Opens an empty background tab, which is the session's own and its current one. */
  create(session: Session): Promise<Tab>;
  /** Closes a tab. The session's current tab is then the one that it used before. */
  close(session: Session, tabId: number): Promise<void>;
  /** The person handed this tab to the session. */
  claim(session: Session, tabId: number): Promise<void>;
  /** The person takes this tab back. */
  release(tabId: number): Promise<void>;
  /** Lets a tab and its popups go to any origin while the person uses them, or ends that. */
  lend(tabId: number, lent: boolean): Promise<void>;
  /** @throws `TAB_OWNED` while the tab is lent, as nothing then stops it on its way to an unapproved origin. */
  requireUnlent(tabId: number): void;
  ownerOf(tabId: number): string | undefined;
  ownedBy(sessionId: string): number[];
  currentOf(sessionId: string): number | undefined;
  /** The tabs that sessions own or have lately used. */
  inUse(): Set<number>;
  /** Calls back, and waits, when a tab comes into use or changes hands. `taken` are the tabs that a session just lost. */
  onChange(listener: (taken: number[]) => void | Promise<void>): void;
}

/** The Chrome permissions that the services of this folder need. */
export const TAB_PERMISSIONS = [
  'declarativeNetRequest',
  'downloads',
  'storage',
  'tabGroups',
  'tabs',
  'webNavigation',
  'webRequest',
] as const;

const STORAGE_KEY = 'genkan.tabs';

type Stored = { owners: [number, Ownership][]; recent: [string, number[]][] };

/** The person can close a tab at any moment, and tidying up after it then has nothing left to do. */
const tabGone = (): undefined => undefined;

/** The refusal for a tab that does not exist. */
export function tabNotFound(tabId: number): GenkanError {
  return new GenkanError('TAB_NOT_FOUND', `Tab ${tabId} is not open.`, 'Give a tabId from tab_list, or use tab_open.');
}

async function firstTabId({ resumed }: Session): Promise<number> {
  // After a kill or a restart of the browser, the agent still means its old tab, and not the one that the person is in.
  if (resumed) {
    const message = 'The session lost its current tab when its connection was cut.';
    throw new GenkanError('TAB_NOT_FOUND', message, 'Give a tabId from tab_list, or use tab_open.');
  }
  const window = await browsingWindow();
  const [tab] = window ? await chrome.tabs.query({ active: true, windowId: window.id }) : [];
  if (tab?.id === undefined) throw new GenkanError('TAB_NOT_FOUND', 'No tab is open.', 'Use tab_open.');
  return tab.id;
}

async function createEmptyTab(): Promise<number> {
  const url = 'about:blank';
  const window = await browsingWindow();
  const tab = window
    ? await chrome.tabs.create({ url, active: false, windowId: window.id })
    : (await chrome.windows.create({ url, focused: false }))?.tabs?.[0];
  if (tab?.id === undefined) throw new Error('Chrome did not open a tab.');
  return tab.id;
}

/** The service that knows which session owns which tab. */
export function tabsService(kit: Kit): Tabs {
  const owners = new Map<number, Ownership>();
  /** For each session, the tabs that it named, the current one first. */
  const recent = new Map<string, number[]>();
  /** For each tab that the person is using, the tab that was lent: itself, or its opener. */
  const lent = new Map<number, number>();
  const listeners: ((taken: number[]) => void | Promise<void>)[] = [];
  const inGroupTurn = createQueue();
  const lookUp = createTabLookup();
  const keepFocus = createFocusKeeper();
  const syncBlock = createBlock(kit, () => [...owners.keys()].filter((id) => !lent.has(id)));

  const ready = chrome.storage.session.get<{ [STORAGE_KEY]?: Stored }>(STORAGE_KEY).then((stored) => {
    for (const [id, ownership] of stored[STORAGE_KEY]?.owners ?? []) owners.set(id, ownership);
    for (const [session, ids] of stored[STORAGE_KEY]?.recent ?? []) recent.set(session, ids);
  });

  const save = (): Promise<void> =>
    chrome.storage.session.set({ [STORAGE_KEY]: { owners: [...owners], recent: [...recent] } satisfies Stored });
  const changed = async (taken: number[] = []): Promise<void> => {
    await Promise.all([save(), syncBlock(), ...listeners.map((listener) => listener(taken))]);
  };
  const ownedBy = (sessionId: string): number[] =>
    [...owners].filter(([, { session }]) => session === sessionId).map(([id]) => id);
  const others = (sessionId: string, tabId: number): number[] =>
    (recent.get(sessionId) ?? []).filter((id) => id !== tabId);
  const makeCurrent = (sessionId: string, tabId: number): void => {
    recent.set(sessionId, [tabId, ...others(sessionId, tabId)].slice(0, LIMITS.recentTabs));
  };

  function checkFree(session: Session, tabId: number): void {
    if ((owners.get(tabId)?.session ?? session.id) === session.id) return;
    throw new GenkanError('TAB_OWNED', `Tab ${tabId} belongs to another session.`, 'Use tab_open for your own.');
  }

  function own(tabId: number, { session, title }: Ownership): Promise<void> {
    const ownership: Ownership = { session, title };
    owners.set(tabId, ownership);
    // The group is for the person's eyes, so no call waits for it.
    inGroupTurn(async () => {
      if (owners.get(tabId) !== ownership) return;
      const groups = ownedBy(session).flatMap((id) => owners.get(id)?.groupId ?? []);
      ownership.groupId = await joinGroup(tabId, title, groups);
      await save();
    }).catch(tabGone);
    return changed();
  }

  async function claim(session: Session, tabId: number): Promise<void> {
    await ready;
    checkFree(session, tabId);
    // Nothing would ever release a tab that went to a session which has just ended.
    if (!recent.has(session.id)) throw refusals.cancelled();
    if (!owners.has(tabId)) await own(tabId, { session: session.id, title: session.label || session.client.name });
  }

  async function release(tabIds: number[]): Promise<void> {
    for (const tabId of tabIds) {
      const ownership = owners.get(tabId);
      owners.delete(tabId);
      lent.delete(tabId);
      inGroupTurn(async () => {
        if (ownership?.groupId !== undefined && (await isInGroup(tabId, ownership.groupId))) {
          await chrome.tabs.ungroup(tabId);
        }
      }).catch(tabGone);
    }
    await changed(tabIds);
  }

  // A tab's `openerTabId` will not do: a tab that the person opens gets the one that they were looking at.
  chrome.webNavigation.onCreatedNavigationTarget.addListener(async ({ sourceTabId, tabId }) => {
    await ready;
    const opener = owners.get(sourceTabId);
    if (!opener) return;
    const lender = lent.get(sourceTabId);
    if (lender !== undefined) lent.set(tabId, lender);
    await Promise.all([own(tabId, opener), lender ?? keepFocus(tabId, sourceTabId).catch(tabGone)]);
  });
  chrome.tabs.onUpdated.addListener(async (tabId, change) => {
    if (change.groupId === undefined) return;
    await ready;
    // Joining a group fires this too, so look at where the tab is once that is over.
    await inGroupTurn(async () => {
      const groupId = owners.get(tabId)?.groupId;
      if (groupId !== undefined && !(await isInGroup(tabId, groupId))) await release([tabId]);
    }).catch(tabGone);
  });
  chrome.tabs.onRemoved.addListener(async (tabId) => {
    await ready;
    if (owners.has(tabId)) await release([tabId]);
  });
  chrome.tabs.onReplaced.addListener(async (added, removed) => {
    await ready;
    const ownership = owners.get(removed);
    if (ownership) owners.set(added, ownership).delete(removed);
    for (const ids of recent.values()) if (ids.includes(removed)) ids[ids.indexOf(removed)] = added;
    await changed();
  });

  kit.on('sessionClosed', async (sessionId) => {
    await ready;
    recent.delete(sessionId);
    await release(ownedBy(sessionId));
  });
  kit.on('halted', async () => {
    await ready;
    recent.clear();
    await release([...owners.keys()]);
  });
  kit.on('trustChanged', () => ready.then(syncBlock));
  // A tab that the last worker had lent is guarded again: its prompt is gone.
  void ready.then(syncBlock);

  return {
    ready,
    claim,
    ownedBy,
    ownerOf: (tabId) => owners.get(tabId)?.session,
    currentOf: (sessionId) => recent.get(sessionId)?.[0],
    inUse: () => new Set([...owners.keys(), ...[...recent.values()].flat()]),
    onChange: (listener) => void listeners.push(listener),
    release: (tabId) => ready.then(() => release([tabId])),

    async resolve(session, tabId) {
      await ready;
      const id = tabId ?? recent.get(session.id)?.[0] ?? (await firstTabId(session));
      const tab = await lookUp(id);
      if (!tab || isPromptTab(tab)) throw tabNotFound(id);
      checkFree(session, id);
      if (recent.get(session.id)?.[0] !== id) {
        makeCurrent(session.id, id);
        await changed();
      }
      const url = tab.url ?? '';
      return { id, url, origin: webOrigin(url), owned: owners.has(id), discarded: tab.discarded, frozen: tab.frozen };
    },

    // The tab starts empty so that the block holds before its first request, which could redirect anywhere.
    async create(session) {
      const [id] = await Promise.all([createEmptyTab(), ready]);
      makeCurrent(session.id, id);
      await claim(session, id);
      return { id, url: 'about:blank', origin: undefined, owned: true };
    },

    async close(session, tabId) {
      await chrome.tabs.remove(tabId);
      const before = others(session.id, tabId);
      // With none left the closed tab stays current, or the next call would land in the person's active tab.
      if (before.length > 0) recent.set(session.id, before);
      await release([tabId]);
    },

    requireUnlent(tabId) {
      if (!lent.has(tabId)) return;
      throw new GenkanError('TAB_OWNED', `The person is using tab ${tabId}.`, 'Repeat user_ask to wait for them.');
    },

    async lend(tabId, isLent) {
      if (isLent) lent.set(tabId, tabId);
      else for (const [id, lender] of lent) if (lender === tabId) lent.delete(id);
      await changed(isLent ? [tabId] : []);
    },
  };
}
