import { type GenkanError, LIMITS, webOrigin } from '@genkan/core';
import { debuggerService } from '../debugger/debugger.js';
import type { Kit } from '../kit.js';
import { quote } from '../page/visible.js';
import { blockedError, pageLine, showPage, showUrl } from './describe.js';
import { type Download, tabEventsService } from './events.js';
import { advance, type Progress } from './progress.js';
import { requestsService, type TabRequest } from './requests.js';
import { type Tab, tabsService } from './tabs.js';

/** What happens to a tab from now on. Begin it before an action, and always `stop` it. */
export interface TabWatch {
  readonly progress: Progress;
  /** A navigation of the top document has begun or ended, or the tab has closed. A `pushState` is not one. */
  readonly navigated: boolean;
  /** The requests begun since. One that is still under way has no `endedAt`. */
  readonly requests: readonly TabRequest[];
  /** The HTTP status of the last top document requested. */
  readonly status: number | undefined;
  /** `SITE_NOT_ALLOWED`, if the navigation was stopped on its way to an unapproved origin. */
  readonly blocked: GenkanError | undefined;
  /**
   * Waits until `condition` holds, testing it now and after every event, a dialog included.
   * @returns false if `ms` passed first.
   */
  until(condition: () => boolean, signal: AbortSignal, ms?: number): Promise<boolean>;
  /** Waits for any navigation under way until its page can be read, it fails, or a dialog opens. */
  readable(signal: AbortSignal): Promise<void>;
  /** Reply lines for new tabs and downloads. */
  sideLines(signal: AbortSignal): Promise<string[]>;
  /** Waits as `readable` does, then gives reply lines for the navigation, new tabs and downloads. */
  lines(signal: AbortSignal): Promise<string[]>;
  stop(): void;
}

/** A blocking script that never arrives holds back DOMContentLoaded, but what is above it can be read. */
const PARSE_MS = 3000;
/** Chrome explains an aborted navigation, or names a download, in a later event. */
const EXPLAIN_MS = 1000;

/** Whether a response leaves the old page in place. */
export const isEmptyStatus = (status: number | undefined): boolean => status === 204 || status === 205;

/** The services that a tool which watches a tab must start with the worker. */
export const WATCH_SERVICES = [tabsService, tabEventsService, requestsService, debuggerService] as const;

/** Begins to watch a tab. It makes no call to Chrome until there is something to report. */
export function watchTab(kit: Kit, tab: Pick<Tab, 'id' | 'origin'>): TabWatch {
  const events = kit.use(tabEventsService);
  const debug = kit.use(debuggerService);
  const requests = new Set<TabRequest>();
  const destinations = new Set<string>();
  const popups = new Map<number, string>();
  const downloads = new Set<Download>();
  const waiters = new Set<() => void>();
  const dialogBefore = debug.dialog(tab.id);
  let progress: Progress = {};
  let document: TabRequest | undefined;

  const wake = (): void => {
    for (const waiter of [...waiters]) waiter();
  };
  const isFromTab = ({ url, referrer }: Download): boolean =>
    destinations.has(url) ||
    [...requests].some((request) => request.url === url) ||
    (tab.origin !== undefined &&
      [referrer, url.replace(/^blob:/, '')].some((from) => webOrigin(from) === tab.origin)) ||
    (url.startsWith('data:') && !referrer);

  const removers = [
    events.on(tab.id, (event) => {
      // The empty page that a new tab starts with may still be loading.
      if (!tab.origin && 'url' in event && event.url === 'about:blank') return;
      if (event.type === 'popup') popups.set(event.tabId, event.url);
      if (event.type === 'popup' || event.type === 'started') destinations.add(event.url);
      progress = advance(progress, event);
      wake();
    }),
    events.onDownload((download) => {
      if (isFromTab(download)) downloads.add(download);
      wake();
    }),
    kit.use(requestsService).on(tab.id, (request) => {
      if (request.status === undefined && request.endedAt === undefined) {
        requests.add(request);
        if (request.type === 'main_frame') document = request;
      }
      wake();
    }),
    debug.onDialog(tab.id, wake),
  ];

  function until(condition: () => boolean, signal: AbortSignal, ms?: number): Promise<boolean> {
    if (condition()) return Promise.resolve(true);
    return new Promise((resolve, reject) => {
      signal.throwIfAborted();
      const end = (settle: () => void): void => {
        clearTimeout(timer);
        waiters.delete(check);
        signal.removeEventListener('abort', abort);
        settle();
      };
      const check = (): void => void (condition() && end(() => resolve(true)));
      const abort = (): void => end(() => reject(signal.reason));
      const timer = ms === undefined ? undefined : setTimeout(() => end(() => resolve(false)), ms);
      waiters.add(check);
      signal.addEventListener('abort', abort);
    });
  }

  async function readable(signal: AbortSignal): Promise<void> {
    const hasDialog = (): boolean => ![undefined, dialogBefore].includes(debug.dialog(tab.id));
    const isPending = (): boolean => progress.pending !== undefined && !hasDialog();
    const isKnown = (): boolean =>
      progress.outcome?.type !== 'aborted' || downloads.size > 0 || isEmptyStatus(document?.status);
    // A page can begin another navigation while it is parsed.
    do {
      await until(() => !isPending(), signal);
      await until(() => isPending() || hasDialog() || !progress.parsing, signal, PARSE_MS);
      await until(() => isPending() || isKnown(), signal, EXPLAIN_MS);
    } while (isPending());
  }

  function blocked(): GenkanError | undefined {
    const { outcome } = progress;
    if (outcome?.type !== 'failed' || outcome.error !== 'net::ERR_BLOCKED_BY_CLIENT') return undefined;
    const origin = webOrigin(outcome.url);
    return origin && !kit.levelOf(origin) ? blockedError(tab.id, origin) : undefined;
  }

  async function navigationLine(): Promise<string | undefined> {
    const { outcome, parsing } = progress;
    const status = document?.status ?? 0;
    switch (outcome?.type) {
      case 'closed':
        return 'The tab closed.';
      case 'failed':
        return (
          blocked()?.toString() ??
          `${showUrl(kit, outcome.url)} did not load: ${outcome.error}${loadNote(status, false)}.`
        );
      case 'aborted':
        return isEmptyStatus(status) ? `HTTP ${status}: the page stays.` : undefined;
      case 'moved':
        return `Now at ${showUrl(kit, outcome.url)}`;
      case 'loaded': {
        const now = await chrome.tabs.get(tab.id).catch(() => outcome);
        return `Navigated to ${pageLine(showPage(kit, now))}${loadNote(status, parsing !== undefined)}`;
      }
      default:
        return undefined;
    }
  }

  async function sideLines(signal: AbortSignal): Promise<string[]> {
    await until(() => [...downloads].every(({ name }) => name), signal, EXPLAIN_MS);
    const isDownload = (url: string): boolean => [...downloads].some((download) => download.url === url);
    const opened = [...popups].filter(([, url]) => !isDownload(url));
    const tabs = kit.use(tabsService);
    return [
      ...opened.slice(0, LIMITS.listedNewTabs).map(([id, url]) => {
        const note = webOrigin(url) && !kit.levelOf(webOrigin(url)) ? ' (not approved)' : '';
        return `New tab ${id}${tabs.ownerOf(id) ? ', yours' : ''}: ${showUrl(kit, url)}${note}`;
      }),
      ...(opened.length > LIMITS.listedNewTabs
        ? [`${opened.length - LIMITS.listedNewTabs} more new tabs: see tab_list.`]
        : []),
      ...[...downloads].map(({ name }) => (name ? `Download: ${quote(name)}` : 'A download began.')),
    ];
  }

  return {
    get progress() {
      return progress;
    },
    get navigated() {
      return progress.pending !== undefined || (progress.outcome?.type ?? 'moved') !== 'moved';
    },
    get requests() {
      return [...requests];
    },
    get status() {
      return document?.status;
    },
    get blocked() {
      return blocked();
    },
    until,
    readable,
    sideLines,
    async lines(signal) {
      await readable(signal);
      const [line, side] = await Promise.all([navigationLine(), sideLines(signal)]);
      return line ? [line, ...side] : side;
    },
    stop() {
      for (const remove of removers) remove();
    },
  };
}

/** What is worth adding about a page that has loaded: an error status, or that it is not all there yet. */
export function loadNote(status: number | undefined, isParsing: boolean): string {
  return `${status !== undefined && status >= 400 ? ` HTTP ${status}` : ''}${isParsing ? ' (still loading)' : ''}`;
}
