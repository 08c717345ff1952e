import { EventEmitter } from 'node:events';
import type { Readable, Writable } from 'node:stream';

const COMMAND_MS = 50_000;

interface Message {
  id?: number;
  sessionId?: string;
  method?: string;
  params?: { sessionId?: string };
  result?: unknown;
  error?: { message: string };
}

interface Pending {
  method: string;
  sessionId: string | undefined;
  resolve(result: never): void;
  reject(error: Error): void;
}

/** What a command fails with once its page or its browser has closed. */
export class GoneError extends Error {}

/**
 * The DevTools protocol over `--remote-debugging-pipe`: JSON messages, each ended by a NUL. It attaches to nothing by
 * itself. Each event is emitted under its method's name, with its parameters and its session; `close` comes last.
 */
export class DevTools extends EventEmitter {
  readonly #output: Writable;
  readonly #pending = new Map<number, Pending>();
  #lastId = 0;
  #closed = false;

  constructor(input: Readable, output: Writable) {
    super();
    this.setMaxListeners(0);
    this.#output = output;
    let unfinished = '';
    input.setEncoding('utf8').on('data', (chunk: string) => {
      const [first = '', ...others] = chunk.split('\0');
      unfinished += first;
      for (const next of others) {
        this.#receive(JSON.parse(unfinished));
        unfinished = next;
      }
    });
    for (const pipe of [input, output]) pipe.on('error', () => this.#close()).on('close', () => this.#close());
  }

  /** Sends a command to the browser, or to one attached page. */
  send<Result = unknown>(method: string, params: object = {}, sessionId?: string): Promise<Result> {
    if (this.#closed) return Promise.reject(new GoneError('The browser has closed.'));
    const id = ++this.#lastId;
    this.#output.write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    let deadline: NodeJS.Timeout;
    return new Promise<Result>((resolve, reject) => {
      this.#pending.set(id, { method, sessionId, resolve, reject });
      const giveUp = (): void =>
        reject(new Error(`The browser never answered ${method} ${JSON.stringify(params).slice(0, 300)}`));
      deadline = setTimeout(giveUp, COMMAND_MS);
    }).finally(() => clearTimeout(deadline));
  }

  #receive({ id = 0, sessionId, method, params, result, error }: Message): void {
    if (method) {
      if (method === 'Target.detachedFromTarget') this.#abandon('page', (call) => call.sessionId === params?.sessionId);
      this.emit(method, params, sessionId);
      return;
    }
    const call = this.#pending.get(id);
    this.#pending.delete(id);
    if (error) call?.reject(new Error(`${call.method}: ${error.message}`));
    else call?.resolve(result as never);
  }

  #abandon(what: string, matches: (call: Pending) => boolean): void {
    for (const [id, call] of this.#pending) {
      if (!matches(call)) continue;
      this.#pending.delete(id);
      call.reject(new GoneError(`The ${what} closed during ${call.method}.`));
    }
  }

  #close(): void {
    if (this.#closed) return;
    this.#closed = true;
    this.#abandon('browser', () => true);
    this.emit('close');
  }
}
