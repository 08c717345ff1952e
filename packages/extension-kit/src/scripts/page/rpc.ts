import type { ErrorCode } from '@genkan/core';
import type { SHIM_LIMITS, ToPage } from '../protocol.js';
import type { Channel } from './channels.js';
import type { Codec } from './codec.js';

/** A document's end of its binding. */
export interface Rpc {
  /** Calls a privileged API. `done` runs exactly once. Returns a function that cancels the call. */
  call(api: string, params: object, done: (error: Error | undefined, value?: unknown) => void): () => void;
  /** Answers one of the worker's requests with an encoded value. */
  answer(id: number, ok: boolean, value: string): void;
  /** Sets the one listener for a type of message. */
  on<Type extends ToPage['type']>(type: Type, listener: (message: Extract<ToPage, { type: Type }>) => void): void;
  /** Encodes a value, or throws the refusal that says why it cannot be. */
  encode(value: unknown): string;
  refusal(code: ErrorCode, message: string, hint: string): Error;
}

/**
 * Numbers a script's messages and matches replies to its calls. It is sent into pages as source text. Like the codec it
 * captures its built-ins first, and its records have no prototype, so the page can neither watch nor feed them.
 */
export function createRpc(channel: Channel, codec: Codec, limits: typeof SHIM_LIMITS): Rpc {
  const { parse, stringify } = JSON;
  const { create, setPrototypeOf, defineProperty } = Object;
  const Failure = Error;
  const TooLarge = RangeError;
  const startTimer = setTimeout;
  const stopTimer = clearTimeout;

  interface Call {
    isSent: boolean;
    send(): void;
    settle(error: Error | undefined, value?: unknown): void;
  }
  const calls: Record<number, Call> = create(null);
  const listeners: Record<string, (message: ToPage) => void> = create(null);
  let handle: string | undefined;
  let refused: Error | undefined;
  let seq = 0;
  let lastId = 0;

  function refusal(code: ErrorCode, message: string, hint: string): Error {
    const error = new Failure(message);
    defineProperty(error, 'code', setPrototypeOf({ value: code, enumerable: true }, null));
    return defineProperty(error, 'hint', setPrototypeOf({ value: hint, enumerable: true }, null));
  }

  function encode(value: unknown): string {
    try {
      return codec.encode(value);
    } catch (error) {
      const code = error instanceof TooLarge ? 'TOO_LARGE' : 'INVALID_ARGUMENT';
      throw refusal(code, `The value cannot be copied. ${(error as Error)?.message}`, 'Pass plain data, or less.');
    }
  }

  /** Returns false if the message is too large. */
  function post(fields: object): boolean {
    const text = stringify({ __proto__: null, ...fields, handle, seq: ++seq });
    if (text.length > limits.messageChars) return false;
    if (handle !== undefined) send(text);
    return true;
  }

  const call: Rpc['call'] = (api, params, done) => {
    const id = ++lastId;
    const encoded = encode(params);
    const unbound = (): void =>
      entry.settle(refusal('NOT_CONNECTED', 'The extension has no connection to its host.', 'Run genkan doctor.'));
    const timer = handle === undefined ? startTimer(unbound, limits.callMs) : undefined;
    const entry: Call = {
      isSent: false,
      send() {
        stopTimer(timer);
        entry.isSent = post({ type: 'call', id, api, params: encoded });
        if (!entry.isSent) entry.settle(refusal('TOO_LARGE', 'The call is too large.', 'Send less.'));
      },
      settle(error, value) {
        if (!(id in calls)) return;
        delete calls[id];
        stopTimer(timer);
        done(error, value);
      },
    };
    calls[id] = entry;
    if (refused) entry.settle(refused);
    else if (handle !== undefined) entry.send();
    return () => {
      if (id in calls && entry.isSent) post({ type: 'cancel', id });
      entry.settle(refusal('CANCELLED', 'The call was cancelled.', 'It may have had its effect already.'));
    };
  };

  function receive(text: string): void {
    const message: ToPage = setPrototypeOf(parse(text), null);
    if (message.type === 'result') calls[message.id]?.settle(undefined, codec.decode(message.value));
    if (message.type === 'failure') calls[message.id]?.settle(refusal(message.code, message.message, message.hint));
    if (message.type === 'refused') refused = refusal(message.code, message.message, message.hint);
    if (message.type === 'bound') {
      handle = message.handle;
      for (const id in calls) calls[id]?.send();
    }
    if (message.type === 'down' || message.type === 'refused') {
      handle = undefined;
      // A call that was sent may have run, so it is never sent again. One that was not waits for the next binding.
      const lost = refusal('CONNECTION_LOST', 'The connection ended during the call.', 'It may have had its effect.');
      for (const id in calls) if (refused || calls[id]?.isSent) calls[id]?.settle(refused ?? lost);
    }
    listeners[message.type]?.(message);
  }

  const send = channel(receive);
  return {
    call,
    encode,
    refusal,
    answer(id, ok, value) {
      if (post({ type: 'answer', id, ok, value })) return;
      post({ type: 'answer', id, ok: false, value: '"The result is too large."' });
    },
    on(type, listener) {
      listeners[type] = listener as (message: ToPage) => void;
    },
  };
}
