import { GenkanError, LIMITS } from '@genkan/core';
import {
  type ControlOp,
  type ControlParams,
  type ControlResults,
  type FromExtension,
  nativeHostName,
  refusals,
  type ToExtension,
  toExtensionSchema,
} from '@genkan/core/protocol';

const RETRY_MS = [100, 250, 500, 1000, 2000, 4000, 8000];
const RETRY_ALARM = 'genkan-reconnect';

/** A frame that is not the answer to a control request. */
export type Inbound = Exclude<ToExtension, { type: 'control_result' | 'control_refusal' }>;

export interface PortHandlers {
  onFrame(frame: Inbound): void;
  onClose(reason: string): void;
}

/** The native messaging port. It starts the host, starts it again when it ends, and matches answers to requests. */
export class NativePort {
  readonly #handlers: PortHandlers;
  readonly #requests = new Map<number, { resolve(value: unknown): void; reject(error: GenkanError): void }>();
  #port: chrome.runtime.Port | undefined;
  #nextId = 1;
  #failures = 0;
  #retry: ReturnType<typeof setTimeout> | undefined;

  constructor(handlers: PortHandlers) {
    this.#handlers = handlers;
  }

  connect(): void {
    if (this.#port) return;
    clearTimeout(this.#retry);
    const port = chrome.runtime.connectNative(nativeHostName(chrome.runtime.id));
    const startedAt = Date.now();
    this.#port = port;
    port.onMessage.addListener((message: unknown) => this.#receive(message));
    port.onDisconnect.addListener(() => {
      // A host that greets and then dies at once still counts as failing, or it would be restarted in a tight loop.
      if (Date.now() - startedAt > 1000) this.#failures = 0;
      this.#closed(chrome.runtime.lastError?.message ?? 'The host has exited.');
    });
  }

  /** Drops this host and starts another. */
  restart(): void {
    if (this.#port) {
      this.#port.disconnect();
      this.#closed('Reconnecting.');
    }
    this.#failures = 0;
    this.connect();
  }

  /** Sends a frame, if there is a host to hear it. */
  send(frame: FromExtension): void {
    this.#port?.postMessage(frame);
  }

  readonly control = <Op extends ControlOp>(op: Op, params: ControlParams<Op>): Promise<ControlResults[Op]> => {
    if (!this.#port)
      return Promise.reject(new GenkanError('NOT_CONNECTED', 'The host is not running.', 'Run `genkan doctor`.'));
    const id = this.#nextId++;
    const { promise, resolve, reject } = Promise.withResolvers<unknown>();
    const deadline = setTimeout(() => reject(refusals.timeout(op, LIMITS.callMs)), LIMITS.callMs);
    this.#requests.set(id, { resolve, reject });
    this.send({ type: 'control', id, op, params });
    return promise.finally(() => {
      clearTimeout(deadline);
      this.#requests.delete(id);
    }) as Promise<ControlResults[Op]>;
  };

  #receive(message: unknown): void {
    const { data: frame } = toExtensionSchema.safeParse(message);
    if (!frame) console.error('Genkan dropped a malformed frame from the host');
    else if (frame.type === 'control_result') this.#requests.get(frame.id)?.resolve(frame.value);
    else if (frame.type === 'control_refusal') this.#requests.get(frame.id)?.reject(GenkanError.from(frame.error));
    else {
      if (frame.type === 'host_hello') void chrome.alarms.clear(RETRY_ALARM);
      this.#handlers.onFrame(frame);
    }
  }

  #closed(reason: string): void {
    this.#port = undefined;
    for (const { reject } of this.#requests.values()) reject(refusals.connectionLost());
    this.#handlers.onClose(reason);
    const delay = RETRY_MS[this.#failures++];
    if (delay !== undefined) this.#retry = setTimeout(() => this.connect(), delay);
    // Without a port the worker is put to sleep, and its timers with it.
    void chrome.alarms.create(RETRY_ALARM, { delayInMinutes: 0.5 });
  }
}
