import type { Kit } from '../kit.js';
import { tabListeners } from './listeners.js';
import { tabsService } from './tabs.js';

/** A download. Chrome does not say which tab began it, and names the file a moment after it begins. */
export interface Download {
  readonly url: string;
  readonly referrer: string;
  name?: string;
}

/** Something that happened to a tab's top document. */
export type TabEvent =
  | { type: 'started' | 'moved'; url: string }
  | { type: 'committed' | 'parsed'; url: string; documentId: string }
  | { type: 'failed'; url: string; error: string; documentId: string | undefined }
  | { type: 'popup'; url: string; tabId: number }
  | { type: 'closed' };

/** Chrome's navigation and download events. Each `on` returns a function that removes its listener. */
export interface TabEvents {
  on(tabId: number, listener: (event: TabEvent) => void): () => void;
  /** Calls back when any download begins, and again when it has its name. */
  onDownload(listener: (download: Download) => void): () => void;
  /** The last address that loaded in a session's tab, which an error page does not replace. */
  lastLoaded(tabId: number): string | undefined;
}

const ANY_TAB = -1;

/** The service that listens to Chrome once, for every call that watches a tab. */
export function tabEventsService(kit: Kit): TabEvents {
  const tabs = kit.use(tabsService);
  const events = tabListeners<TabEvent>();
  const downloads = tabListeners<Download>();
  const unnamed = new Map<number, Download>();
  const loaded = new Map<number, string>();

  type Details = { tabId: number; frameId: number; url: string; documentId?: string; error?: string };
  const relay =
    (type: 'started' | 'moved' | 'committed' | 'parsed' | 'failed') =>
    ({ tabId, frameId, url, documentId, error }: Details): void => {
      if (frameId !== 0) return;
      if ((type === 'committed' || type === 'moved') && tabs.ownerOf(tabId)) loaded.set(tabId, url);
      // A navigation that was aborted has no document, for which Chrome gives an id of zeros.
      const hasDocument = /[^0]/.test(documentId ?? '');
      events.emit(tabId, { type, url, documentId: hasDocument ? documentId : undefined, error } as TabEvent);
    };
  const navigation = chrome.webNavigation;
  navigation.onBeforeNavigate.addListener(relay('started'));
  navigation.onCommitted.addListener(relay('committed'));
  navigation.onDOMContentLoaded.addListener(relay('parsed'));
  // A page restored from the back/forward cache has no DOMContentLoaded.
  navigation.onCompleted.addListener(relay('parsed'));
  navigation.onErrorOccurred.addListener(relay('failed'));
  navigation.onHistoryStateUpdated.addListener(relay('moved'));
  navigation.onReferenceFragmentUpdated.addListener(relay('moved'));
  navigation.onCreatedNavigationTarget.addListener(({ sourceTabId, tabId, url }) =>
    events.emit(sourceTabId, { type: 'popup', tabId, url }),
  );
  // `webNavigation` says nothing of these.
  chrome.tabs.onUpdated.addListener((tabId, { url }) => {
    if (!url?.startsWith('blob:')) return;
    for (const type of ['committed', 'parsed'] as const) events.emit(tabId, { type, url, documentId: url });
  });
  chrome.tabs.onRemoved.addListener((tabId) => {
    loaded.delete(tabId);
    events.emit(tabId, { type: 'closed' });
  });

  function named(id: number, path: string | undefined): void {
    const download = unnamed.get(id);
    if (!download) return;
    if (path) {
      download.name = path.split(/[\\/]/).at(-1);
      unnamed.delete(id);
    }
    downloads.emit(ANY_TAB, download);
  }
  chrome.downloads.onCreated.addListener(({ id, url, referrer, filename, state }) => {
    if (state !== 'in_progress') return;
    unnamed.set(id, { url, referrer });
    named(id, filename);
  });
  chrome.downloads.onChanged.addListener(({ id, filename, state }) => {
    if (filename) named(id, filename.current);
    if (state) unnamed.delete(id);
  });

  return {
    on: events.add,
    onDownload: (listener) => downloads.add(ANY_TAB, listener),
    lastLoaded: (tabId) => loaded.get(tabId),
  };
}
