import { GenkanError } from '@genkan/core';
import { type FromEngine, type Lease, PageGone, type ToEngine } from '../page/protocol.js';

/** Leased unasked, so that the first snapshot of a small page does not have to wait for refs. */
const FIRST_REFS = 48;

/** Where a document is, as Chrome reports it. None of this comes from the page. */
export interface Address {
  readonly tabId: number;
  readonly frameId: number;
  readonly documentId: string;
  readonly origin: string;
}

/** What a link needs from the worker. */
export interface LinkHooks {
  lease(count: number): Promise<Lease>;
  keepSecret(value: string): void;
}

/** The worker's end of the port to one document's engine. */
export class Link {
  readonly address: Address;
  /** Resolves once the document can be read, or the link has closed. */
  readonly settled: Promise<void>;
  /** Empty until the document can be read. */
  nonce = '';
  isOpen = true;
  isPrinting = false;
  /** How many tool calls have been given this document. */
  uses = 0;
  /** The element in the parent document that shows this one, once it is known. */
  hostRef: string | undefined;
  /** False once Chrome has listed no other frame in the tab, until one loads. */
  mayHaveFrames = true;
  readonly #port: chrome.runtime.Port;
  readonly #hooks: LinkHooks;
  readonly #calls = new Map<number, PromiseWithResolvers<unknown>>();
  readonly #leases: Lease[] = [];
  readonly #settle: () => void;
  readonly #onClose: () => void;
  #nextId = 0;
  #pingedAt: number | undefined;
  #isWorking = false;

  constructor(port: chrome.runtime.Port, address: Address, hooks: LinkHooks, onClose: () => void) {
    const { promise, resolve } = Promise.withResolvers<void>();
    this.settled = promise;
    this.#settle = resolve;
    this.address = address;
    this.#port = port;
    this.#hooks = hooks;
    this.#onClose = onClose;
    this.#lease(FIRST_REFS).catch(() => this.close());
    port.onMessage.addListener((message: FromEngine) => this.#receive(message));
    port.onDisconnect.addListener(() => {
      // Chrome reports a move into the back/forward cache as an error.
      void chrome.runtime.lastError;
      this.close();
    });
  }

  /** Whether this ref is one of this document's. */
  holds(ref: string): boolean {
    const number = Number(ref);
    return this.#leases.some(([from, to]) => number >= from && number < to);
  }

  /** Starts a call. `abandon` tells the engine that nobody waits for it any more. */
  call(method: string, params: unknown): { answer: Promise<unknown>; abandon(): void } {
    const id = this.#nextId++;
    const pending = Promise.withResolvers<unknown>();
    this.#calls.set(id, pending);
    const { origin } = this.address;
    this.#send({ type: 'call', id, sentAt: Date.now(), origin, nonce: this.nonce, method, params });
    return { answer: pending.promise, abandon: () => this.#calls.delete(id) && this.#send({ type: 'abort', id }) };
  }

  /** How long the page's thread has not answered, in ms. Asking keeps a ping under way. */
  silence(): number {
    if (this.#pingedAt === undefined) {
      this.#pingedAt = performance.now();
      this.#send({ type: 'ping' });
    }
    return this.#isWorking ? 0 : performance.now() - this.#pingedAt;
  }

  close(): void {
    for (const pending of this.#calls.values()) pending.reject(new PageGone());
    this.#calls.clear();
    if (!this.isOpen) return;
    this.isOpen = false;
    this.#port.disconnect();
    this.#onClose();
    this.#settle();
  }

  #send(message: ToEngine): void {
    if (this.isOpen) this.#port.postMessage(message);
    else this.close();
  }

  #receive(message: FromEngine): void {
    this.#pingedAt = undefined;
    if (message.type === 'secret') {
      this.#hooks.keepSecret(String(message.value));
      return;
    }
    this.#isWorking = message.type === 'working';
    if (message.type === 'ready') {
      this.nonce = message.nonce;
      this.#leases.push(...message.leases);
      this.#settle();
    } else if (message.type === 'printing') {
      this.isPrinting = message.isPrinting;
    } else if (message.type === 'need') {
      this.#lease(message.count).catch(() => this.close());
    } else if (message.type === 'result' || message.type === 'refusal') {
      const pending = this.#calls.get(message.id);
      this.#calls.delete(message.id);
      if (message.type === 'result') pending?.resolve(message.value);
      else pending?.reject(GenkanError.from(message.error));
    }
  }

  async #lease(count: number): Promise<void> {
    if (!Number.isInteger(count) || count < 0 || count > 2 ** 24) throw new RangeError('No page has that many refs.');
    const lease = await this.#hooks.lease(count);
    if (count > 0) this.#leases.push(lease);
    this.#send({ type: 'lease', lease });
  }
}
