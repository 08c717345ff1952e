import { GenkanError, LIMITS } from '@genkan/core';
import { createNonce } from '@genkan/core/protocol';
import { type Caller, codec, prepare } from './apis.js';
import type { PageScript } from './define.js';
import type { Use } from './grants.js';
import type { FromPage, ToPage } from './protocol.js';
import { ReplayWindow } from './replay-window.js';

/** Who a binding is for, from its wrapper's token and from Chrome's word on the sender. */
export interface Identity {
  script: PageScript;
  origin: string;
  documentId: string;
}

/** What a binding needs of the worker. */
export interface BindingParts {
  port: Pick<chrome.runtime.Port, 'postMessage' | 'disconnect'>;
  refusalOf(use: Use): GenkanError | undefined;
  write: Caller['write'];
}

/** A document's answer. `value` is the page's text. */
export interface Answer {
  ok: boolean;
  value: string;
}

type Question = { type: 'list' } | Omit<Extract<ToPage, { type: 'invoke' }>, 'id'>;

/**
 * One script in one document, for the life of one port. A document that reconnects gets a new handle, so a message from
 * before can never be replayed to a worker that has forgotten it.
 */
export class Binding {
  readonly identity: Identity;
  readonly handle = createNonce();
  readonly #parts: BindingParts;
  readonly #window = new ReplayWindow(LIMITS.replayWindow);
  readonly #calls = new Map<number, { use: Use; controller: AbortController }>();
  readonly #questions = new Map<number, PromiseWithResolvers<Answer | undefined>>();
  #fetches = 0;
  #lastQuestion = 0;
  #isOpen = true;

  constructor(identity: Identity, parts: BindingParts) {
    this.identity = identity;
    this.#parts = parts;
  }

  /** A message that fails here gets no reply, because the reply would settle the call that it imitates. */
  receive(message: FromPage): void {
    if (!this.#isOpen || message.type === 'hello') return;
    if (message.handle !== this.handle || !this.#window.accept(message.seq)) return;
    if (message.type === 'answer') this.#questions.get(message.id)?.resolve(message);
    else if (message.type === 'cancel') this.#calls.get(message.id)?.controller.abort();
    else if (!this.#calls.has(message.id)) void this.#serve(message);
  }

  async #serve({ id, api, params }: Extract<FromPage, { type: 'call' }>): Promise<void> {
    try {
      this.send({ type: 'result', id, value: codec.encode(await this.#run(id, api, params)) });
    } catch (error) {
      this.send({ type: 'failure', id, ...GenkanError.wrap(error).toJSON() });
    }
  }

  async #run(id: number, api: string, params: string): Promise<unknown> {
    const fetches = api === 'fetch' ? 1 : 0;
    if (this.#calls.size >= LIMITS.pageScriptCalls || this.#fetches + fetches > LIMITS.pageScriptFetches) {
      throw new GenkanError('RATE_LIMITED', 'The script has too many calls under way.', 'Wait for some to finish.');
    }
    const { use, run } = prepare(api, params, { origin: this.identity.origin, write: this.#parts.write });
    const refusal = this.#parts.refusalOf(use);
    if (refusal) throw refusal;
    const controller = new AbortController();
    this.#calls.set(id, { use, controller });
    this.#fetches += fetches;
    try {
      return await run(controller.signal);
    } finally {
      this.#calls.delete(id);
      this.#fetches -= fetches;
    }
  }

  /** Ends the calls that the grant policy no longer allows. */
  review(): void {
    for (const { use, controller } of this.#calls.values()) {
      const refusal = this.#parts.refusalOf(use);
      if (refusal) controller.abort(refusal);
    }
  }

  /** Asks the document something. There is no answer if the binding ends first. */
  async ask(question: Question, signal: AbortSignal): Promise<Answer | undefined> {
    signal.throwIfAborted();
    if (!this.#isOpen) return undefined;
    const id = ++this.#lastQuestion;
    const answer = Promise.withResolvers<Answer | undefined>();
    const onAbort = (): void => {
      this.send({ type: 'abort', id });
      answer.reject(signal.reason);
    };
    this.#questions.set(id, answer);
    signal.addEventListener('abort', onAbort);
    try {
      this.send({ ...question, id });
      return await answer.promise;
    } finally {
      this.#questions.delete(id);
      signal.removeEventListener('abort', onAbort);
    }
  }

  send(message: ToPage): void {
    if (this.#isOpen) post(this.#parts.port, message);
  }

  /** Lets go of everything. With a refusal, the document is told not to come back. */
  close(refusal?: GenkanError): void {
    if (refusal) this.send({ type: 'refused', ...refusal.toJSON() });
    this.#isOpen = false;
    this.#parts.port.disconnect();
    for (const { controller } of this.#calls.values()) controller.abort();
    for (const question of this.#questions.values()) question.resolve(undefined);
  }
}

/** Sends a message on a port that may just have closed. */
export function post(port: BindingParts['port'], message: ToPage): void {
  const text = JSON.stringify(message);
  try {
    port.postMessage(text);
  } catch {
    // Its `onDisconnect` follows.
  }
}
