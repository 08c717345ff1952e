import { GenkanError } from '@genkan/core';
import { refusals } from '@genkan/core/protocol';
import { ENGINE_PORT, type FromEngine, gatedOrigin, PageGone, type ToEngine } from './protocol.js';
import { Refs } from './refs.js';

/** The refs that a method can hand out without reserving any. */
const SPARE_REFS = 16;

/** A document that never finishes parsing is read as it stands after this long. */
const PARSE_WAIT_MS = { top: 3000, framed: 1000 };

/** A call that took longer than this to arrive was held up. */
const PROMPT_CALL_MS = 20;

type Methods = Record<string, (params: never, signal: AbortSignal) => unknown>;

export const randomToken = (): string => crypto.getRandomValues(new BigUint64Array(2)).join('-');

/** Waits for `DOMContentLoaded`, by which time deferred and module scripts have run too. */
async function parsed(): Promise<void> {
  const [timing] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  if (document.readyState === 'complete' || timing?.domContentLoadedEventEnd) return;
  await new Promise((resolve) => {
    addEventListener('DOMContentLoaded', resolve, { once: true });
    addEventListener('load', resolve, { once: true });
    setTimeout(resolve, window === top ? PARSE_WAIT_MS.top : PARSE_WAIT_MS.framed);
  });
}

/** The engine's end of its port to the worker. It outlives the port, which closes when the worker stops or lets go. */
export class Connection {
  readonly refs = new Refs();
  /** Runs each time a port opens, before the worker is told that the document is ready. */
  onOpen: () => void = () => {};
  /** What the method that is running wants done straight after its reply has been sent, in the same task. */
  afterReply: (() => void) | undefined;
  readonly #calls = new Map<number, AbortController>();
  #methods: Methods = {};
  #port: chrome.runtime.Port | undefined;
  #nonce: string | undefined;
  #leased: PromiseWithResolvers<void> | undefined;
  #lastTurn = Promise.resolve();

  constructor() {
    // A document in the back/forward cache must not answer, and gets a new nonce if it returns.
    addEventListener('pagehide', (event) => event.isTrusted && this.#close());
    for (const type of ['beforeprint', 'afterprint']) {
      const isPrinting = type === 'beforeprint';
      addEventListener(type, (event) => event.isTrusted && this.send({ type: 'printing', isPrinting }));
    }
  }

  serve(methods: Methods): void {
    this.#methods = methods;
  }

  open(): void {
    this.#close();
    const port = chrome.runtime.connect({ name: ENGINE_PORT });
    this.#port = port;
    port.onMessage.addListener((message: ToEngine) => this.#receive(message));
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      if (this.#port === port) this.#close();
    });
    void parsed().then(() => {
      if (this.#port !== port) return;
      this.#nonce = randomToken();
      this.onOpen();
      this.send({ type: 'ready', nonce: this.#nonce, leases: this.refs.leases });
    });
  }

  send(message: FromEngine): void {
    this.#port?.postMessage(message);
  }

  isCurrent(nonce: string): boolean {
    return nonce === this.#nonce;
  }

  /** Makes sure that this many refs can be handed out in the task that follows. */
  async reserve(count: number): Promise<void> {
    while (this.refs.spare < count) await (this.#leased?.promise ?? this.#lease(count - this.refs.spare + SPARE_REFS));
  }

  async #lease(count: number): Promise<void> {
    while (this.#leased) await this.#leased.promise;
    if (!this.#port) throw new PageGone();
    this.#leased = Promise.withResolvers();
    this.send({ type: 'need', count });
    await this.#leased.promise;
  }

  #receive(message: ToEngine): void {
    if (message.type === 'call') void this.#answer(message);
    else if (message.type === 'abort') this.#calls.get(message.id)?.abort(refusals.cancelled());
    else if (message.type === 'ping') this.send({ type: 'pong' });
    else {
      this.refs.add(message.lease);
      this.#endLeaseWait();
    }
  }

  async #answer({ id, sentAt, origin, nonce, method, params }: Extract<ToEngine, { type: 'call' }>): Promise<void> {
    const port = this.#port;
    const controller = new AbortController();
    this.#calls.set(id, controller);
    let reply: FromEngine;
    try {
      // Calls start in the order that they were sent, even if one has to wait.
      const turn = this.#lastTurn.then(() => this.#prepare(sentAt));
      this.#lastTurn = turn.catch(() => {});
      await turn;
      // Nothing is awaited between these checks and the method.
      controller.signal.throwIfAborted();
      if (!this.isCurrent(nonce) || origin !== gatedOrigin(location.href, self.origin)) throw new PageGone();
      const run = this.#methods[method];
      if (!run) throw new Error(`The page engine has no method ${method}.`);
      reply = { type: 'result', id, value: await run(params as never, controller.signal) };
    } catch (thrown) {
      reply = { type: 'refusal', id, error: GenkanError.wrap(thrown).toJSON() };
    }
    const { afterReply } = this;
    this.afterReply = undefined;
    if (this.#port !== port) return;
    this.#calls.delete(id);
    try {
      this.send(reply);
      afterReply?.();
    } catch (thrown) {
      // Chrome refuses a message past 64 MiB.
      const { message } = GenkanError.wrap(thrown);
      this.send({ type: 'refusal', id, error: { code: 'TOO_LARGE', message, hint: 'Ask for a part of the page.' } });
    }
  }

  async #prepare(sentAt: number): Promise<void> {
    // A call that was held up by a dialog may have been given up. A round trip lets its abort arrive first.
    if (Date.now() - sentAt > PROMPT_CALL_MS) await this.#lease(0);
    if (this.refs.spare < SPARE_REFS) await this.reserve(SPARE_REFS);
  }

  #endLeaseWait(): void {
    this.#leased?.resolve();
    this.#leased = undefined;
  }

  #close(): void {
    this.#port?.disconnect();
    this.#port = undefined;
    this.#nonce = undefined;
    for (const controller of this.#calls.values()) controller.abort(new PageGone());
    this.#calls.clear();
    this.#endLeaseWait();
  }
}
