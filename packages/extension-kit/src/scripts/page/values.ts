import type { Refusal } from '@genkan/core';
import type { ScriptValues, ValueChange } from '../define.js';
import type { Codec } from './codec.js';
import type { Rpc } from './rpc.js';

/** The values that a wrapper starts with, or why its script has none. */
export interface EarlyValues {
  entries: [key: string, encoded: string][];
  unreadable: Refusal | null;
}

/**
 * A document's view of its script's values: what the worker last said, under the writes that are still on their way. It
 * holds them encoded, so a value reads the same at once, when stored, and after a reload. It is sent as source text.
 */
export function createValues(rpc: Rpc, codec: Codec, { entries, unreadable }: EarlyValues): ScriptValues {
  const { create, keys, hasOwn } = Object;
  const Later = Promise;
  const defer = queueMicrotask;

  type Texts = Record<string, string | undefined>;
  const toTexts = (list: EarlyValues['entries']): Texts => {
    const texts: Texts = create(null);
    for (let index = 0; index < list.length; index++) texts[list[index]?.[0] as string] = list[index]?.[1];
    return texts;
  };
  const shown = toTexts(entries);
  let stored = toTexts(entries);
  const writesInFlight: Record<string, number> = create(null);
  const listeners: Record<number, (change: ValueChange) => void> = create(null);
  let lastListener = 0;

  const decode = (text: string | undefined): unknown => (text === undefined ? undefined : codec.decode(text));

  function show(key: string, text: string | undefined, remote: boolean): void {
    if (shown[key] === text) return;
    if (text === undefined) delete shown[key];
    else shown[key] = text;
    // Each in its own microtask, so that one that throws stops nothing else.
    for (const id in listeners) defer(() => listeners[id]?.({ key, value: decode(text), remote }));
  }

  function reconcile(key: string): void {
    if (!writesInFlight[key]) show(key, stored[key], true);
  }

  function readable(): Texts {
    if (unreadable) throw rpc.refusal(unreadable.code, unreadable.message, unreadable.hint);
    return shown;
  }

  function write(name: string, data: unknown, ifUnchanged: boolean): Promise<void> {
    return new Later((resolve, reject) => {
      const key = `${name}`;
      const value = data === undefined ? undefined : rpc.encode(data);
      const expected = ifUnchanged ? (shown[key] ?? null) : undefined;
      let isSettled = false;
      rpc.call('write', { key, value, expected }, (error) => {
        isSettled = true;
        defer(() => {
          writesInFlight[key] = (writesInFlight[key] ?? 1) - 1;
          if (!writesInFlight[key]) delete writesInFlight[key];
          reconcile(key);
          if (error) reject(error);
          else resolve();
        });
      });
      writesInFlight[key] = (writesInFlight[key] ?? 0) + 1;
      if (!isSettled) show(key, value, false);
    });
  }

  rpc.on('bound', ({ values }) => {
    stored = toTexts(values);
    for (const key in shown) reconcile(key);
    for (const key in stored) reconcile(key);
  });
  rpc.on('changed', ({ key, value }) => {
    if (value === undefined) delete stored[key];
    else stored[key] = value;
    reconcile(key);
  });

  return {
    get: (key) => decode(readable()[key]),
    keys: () => keys(readable()),
    set: (key, value, options) =>
      write(key, value, !!options && hasOwn(options, 'ifUnchanged') && !!options.ifUnchanged),
    delete: (key) => write(key, undefined, false),
    onChange(listener) {
      readable();
      const id = ++lastListener;
      listeners[id] = listener;
      return () => void delete listeners[id];
    },
  };
}
