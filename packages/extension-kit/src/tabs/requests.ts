import { LIMITS } from '@genkan/core';
import type { Kit } from '../kit.js';
import { tabListeners } from './listeners.js';
import { tabsService } from './tabs.js';

/** One request of a tab. A redirect ends it, and the next hop is another. Headers and bodies are never seen. */
export interface TabRequest {
  readonly method: string;
  readonly url: string;
  /** Chrome's resource type, such as `main_frame`, `xmlhttprequest` or `image`. */
  readonly type: string;
  /** The origin that made it. */
  readonly initiator: string | undefined;
  readonly startedAt: number;
  status?: number;
  error?: string;
  endedAt?: number;
}

/** The requests of the tabs that sessions use. Chrome reports only those between origins that it has granted. */
export interface Requests {
  /** The latest requests since a session first used the tab, oldest first. */
  of(tabId: number): readonly TabRequest[];
  /** Calls back when a request starts, gets its status, and ends. @returns a function that removes the listener. */
  on(tabId: number, listener: (request: TabRequest) => void): () => void;
}

type Details = Pick<
  chrome.webRequest.WebRequestDetails,
  'tabId' | 'requestId' | 'method' | 'url' | 'type' | 'initiator' | 'timeStamp'
> & { statusCode?: number; error?: string };

/** The service that records requests. While no session uses a tab, it does not listen at all. */
export function requestsService(kit: Kit): Requests {
  const tabs = kit.use(tabsService);
  const logs = new Map<number, { requests: TabRequest[]; open: Map<string, TabRequest> }>();
  const listeners = tabListeners<TabRequest>();
  let isListening = false;

  function started({ tabId, requestId, method, url, type, initiator, timeStamp }: Details): undefined {
    const log = logs.get(tabId);
    if (!log) return;
    const request = { method, url, type, initiator, startedAt: timeStamp };
    if (log.requests.push(request) > LIMITS.requestsPerTab) log.requests.shift();
    log.open.set(requestId, request);
    // Chrome never reports the end of a request whose page has gone.
    if (log.open.size > LIMITS.requestsPerTab) log.open.delete(log.open.keys().next().value as string);
    listeners.emit(tabId, request);
  }

  const progressed =
    (isEnd: boolean) =>
    ({ tabId, requestId, statusCode, error, timeStamp }: Details): undefined => {
      const open = logs.get(tabId)?.open;
      const request = open?.get(requestId);
      if (!request) return;
      request.status = statusCode ?? request.status;
      request.error = error;
      if (isEnd) {
        request.endedAt = timeStamp;
        open?.delete(requestId);
      }
      listeners.emit(tabId, request);
    };
  const answered = progressed(false);
  const ended = progressed(true);

  function listen(wanted: boolean): void {
    if (wanted === isListening) return;
    isListening = wanted;
    const { onBeforeRequest, onHeadersReceived, onBeforeRedirect, onCompleted, onErrorOccurred } = chrome.webRequest;
    for (const [event, listener] of [
      [onBeforeRequest, started],
      [onHeadersReceived, answered],
      [onBeforeRedirect, ended],
      [onCompleted, ended],
      [onErrorOccurred, ended],
    ] as const) {
      if (wanted) event.addListener(listener, { urls: ['http://*/*', 'https://*/*'] });
      else event.removeListener(listener);
    }
  }

  function follow(): void {
    const inUse = tabs.inUse();
    for (const tabId of logs.keys()) if (!inUse.has(tabId)) logs.delete(tabId);
    for (const tabId of inUse) if (!logs.has(tabId)) logs.set(tabId, { requests: [], open: new Map() });
    // Chrome refuses the listeners of an extension that has no site yet.
    listen(inUse.size > 0 && kit.approvedOrigins().length > 0);
  }
  tabs.onChange(follow);
  kit.on('trustChanged', follow);
  follow();
  void Promise.all([tabs.ready, kit.ready]).then(follow);

  return { of: (tabId) => logs.get(tabId)?.requests ?? [], on: listeners.add };
}
