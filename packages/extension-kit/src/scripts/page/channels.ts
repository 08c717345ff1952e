import type { ToPage } from '../protocol.js';

// Each function here is sent into pages as source text, so it uses nothing from outside itself.

/** Carries text to and from the service worker. Given what receives, it returns what sends. */
export type Channel = (receive: (text: string) => void) => (text: string) => void;

/** The native port, from the script's own USER_SCRIPT world. It says `hello` again whenever it has to reconnect. */
export function nativeChannel(name: string, hello: string): Channel {
  return (receive) => {
    const maxDelayMs = 30_000;
    let port: chrome.runtime.Port | undefined;
    let timer: ReturnType<typeof setTimeout> | undefined;
    let delayMs = 0;
    let isRefused = false;

    function reconnect(): void {
      clearTimeout(timer);
      port?.disconnect();
      port = undefined;
      if (isRefused) return;
      receive('{"type":"down"}');
      // The first try uses no timer, as a background tab's can be a minute late.
      if (delayMs === 0) connect();
      else timer = setTimeout(connect, delayMs);
      delayMs = Math.min(delayMs * 2 + 100, maxDelayMs);
    }

    function connect(): void {
      const opened = chrome.runtime.connect({ name });
      port = opened;
      opened.onMessage.addListener((text: string) => {
        const { type } = JSON.parse(text) as ToPage;
        if (type === 'bound') delayMs = 0;
        if (type === 'refused') isRefused = true;
        receive(text);
      });
      opened.onDisconnect.addListener(() => {
        void chrome.runtime.lastError;
        if (port === opened) reconnect();
      });
      opened.postMessage(hello);
    }

    // Chrome closes the port of a page that enters the back/forward cache, and does not tell the page.
    addEventListener('pageshow', (event) => event.isTrusted && event.persisted && reconnect(), true);
    if ('prerendering' in document && document.prerendering) {
      document.addEventListener('prerenderingchange', connect, { once: true });
    } else connect();
    return (text) => port?.postMessage(text);
  };
}

/**
 * Joins a MAIN script to its native port, by events whose names hold a key that is new in each document. The two halves
 * meet once, in either order, before the page's own scripts run. The key hides the traffic and authorises nothing.
 */
export function relay(native: Channel, meeting: string, maxChars: number): void {
  const key = crypto.getRandomValues(new Uint32Array(4)).join('-');
  const emit = (type: string, detail: string): boolean =>
    performance.dispatchEvent(new CustomEvent(type, { detail, cancelable: true }));
  const send = native((text) => void emit(`${key}:in`, text));
  performance.addEventListener(`${key}:out`, (event) => {
    const { detail } = event as CustomEvent<unknown>;
    if (typeof detail === 'string' && detail.length <= maxChars) send(detail);
  });
  const isTaken = (): boolean => !emit(`${meeting}:key`, key);
  if (!isTaken()) performance.addEventListener(`${meeting}:ask`, isTaken, { once: true });
}

/** The MAIN world's half of `relay`. */
export function keyedChannel(meeting: string): Channel {
  return (receive) => {
    const { apply } = Reflect;
    const Signal = CustomEvent;
    const defer = queueMicrotask;
    const listen = performance.addEventListener.bind(performance);
    const dispatch = performance.dispatchEvent.bind(performance);
    const detailOf = Object.getOwnPropertyDescriptor(Signal.prototype, 'detail')?.get as () => string;
    let key = '';

    const onText = (event: Event): void => {
      const text = apply(detailOf, event, []);
      // Any page code that ran inside this listener could read the key from `window.event`.
      defer(() => receive(text));
    };
    const onKey = (event: Event): void => {
      event.preventDefault();
      key = apply(detailOf, event, []);
      listen(`${key}:in`, onText);
    };
    listen(`${meeting}:key`, onKey, { once: true });
    dispatch(new Signal(`${meeting}:ask`));
    return (detail) => void dispatch(new Signal(`${key}:out`, { __proto__: null, detail } as CustomEventInit));
  };
}
