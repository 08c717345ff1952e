import { LIMITS } from '@genkan/core';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { codec } from './apis.js';
import { Binding } from './binding.js';
import { parseFromPage } from './protocol.js';
import { ReplayWindow } from './replay-window.js';

test('the replay window agrees with remembering every number', async () => {
  const seqs = fc.array(
    fc.oneof({ arbitrary: fc.integer({ min: -2, max: 60 }), weight: 30 }, { arbitrary: fc.maxSafeNat(), weight: 1 }),
    { size: 'medium' },
  );
  const property = fc.property(fc.integer({ min: 1, max: 40 }), seqs, (size, numbers) => {
    const window = new ReplayWindow(size);
    const accepted = new Set();
    for (const seq of numbers) {
      const isFresh = seq >= 1 && !accepted.has(seq) && seq > Math.max(0, ...accepted) - size;
      expect(window.accept(seq)).toBe(isFresh);
      if (isFresh) accepted.add(seq);
    }
  });
  await fc.assert(property, runs(300));
});

const text = fc.string({ unit: 'binary' });
const sequenced = { handle: text, seq: fc.integer({ min: 1 }), id: fc.integer() };
const messages = fc.oneof(
  fc.record({ type: fc.constant('hello'), script: text, revision: text, token: text }),
  fc.record({ type: fc.constant('call'), ...sequenced, api: text, params: text }),
  fc.record({ type: fc.constant('cancel'), ...sequenced }),
  fc.record({ type: fc.constant('answer'), ...sequenced, ok: fc.boolean(), value: text }),
);

test('a control message is read only with exactly its fields', async () => {
  const names = fc.oneof(text, fc.constantFrom('__proto__', 'constructor', 'toString', 'grants', 'origin'));
  const property = fc.property(messages, names, fc.jsonValue(), fc.nat(), (message, name, value, pick) => {
    const parse = (fields) => parseFromPage(JSON.stringify(fields));
    const field = Object.keys(message)[pick % Object.keys(message).length];
    expect(parse(message)).toEqual(message);
    expect(parse({ ...message, [field]: undefined })).toBeUndefined();
    expect(parse({ ...message, [field]: [message[field]] })).toBeUndefined();
    if (!Object.hasOwn(message, name)) expect(parse({ ...message, [name]: value })).toBeUndefined();
  });
  await fc.assert(property, runs(300));
});

test('text that is cut or damaged is no message, unless it is still exactly one', async () => {
  const junk = fc.oneof(text, fc.json(), fc.constantFrom('', '"', ',', '}', '\\', '-', '.5', 'e99', ',"seq":0'));
  const shapes = { hello: 'sss', call: 'sinss', cancel: 'sin', answer: 'sinbs' };
  const letterOf = ([name, value]) =>
    Number.isSafeInteger(value) ? (name === 'seq' && value > 0 ? 'i' : 'n') : (typeof value)[0].replace('n', '?');
  const property = fc.property(messages, fc.nat(), fc.nat(4), junk, (message, pick, removed, added) => {
    const whole = JSON.stringify(message);
    const at = pick % whole.length;
    expect(parseFromPage(whole.slice(0, at))).toBeUndefined();
    const damaged = whole.slice(0, at) + added + whole.slice(at + removed);
    const read = parseFromPage(damaged);
    if (!read) return;
    expect(read).toEqual(JSON.parse(damaged));
    expect(Object.entries(read).slice(1).map(letterOf).join('')).toBe(shapes[read.type]);
  });
  await fc.assert(property, runs(500));
});

test('a binding acts once on each fresh message with its handle, and refuses whatever call is malformed', async () => {
  const write = codec.encode({ key: 'k', value: '1' });
  const tagged = fc.array(
    fc.oneof(fc.constantFrom('object', 'array', 'bigint', 'key', 'url', '__proto__'), fc.jsonValue()),
  );
  const calls = fc.record({
    isOwn: fc.boolean(),
    seq: fc.integer({ min: -1, max: 12 }),
    api: fc.constantFrom('write', 'write', 'read', 'constructor'),
    // The leading member makes these wrong for every API, whatever follows it.
    params: fc.oneof(
      fc.constant(write),
      text,
      fc.json(),
      tagged.map((rest) => JSON.stringify(['object', '?', 1, ...rest])),
    ),
  });
  const property = fc.property(fc.array(calls, { size: 'medium' }), async (sent) => {
    const replies = {};
    const expected = {};
    const seen = new Set();
    let writes = 0;
    const postMessage = (reply) => {
      const { id, code = 'ok' } = JSON.parse(reply);
      replies[id] = code;
    };
    const parts = { port: { postMessage }, refusalOf: () => undefined, write: async () => void writes++ };
    const binding = new Binding({ origin: 'https://example.com' }, parts);
    for (const [id, { isOwn, seq, api, params }] of sent.entries()) {
      const message = parseFromPage(
        JSON.stringify({ type: 'call', handle: isOwn ? binding.handle : 'other', seq, id, api, params }),
      );
      if (message) binding.receive(message);
      if (!isOwn || seq < 1 || seen.has(seq)) continue;
      seen.add(seq);
      expected[id] = api === 'write' && params === write ? 'ok' : 'INVALID_ARGUMENT';
    }
    await new Promise(setImmediate);
    expect([replies, writes]).toEqual([expected, Object.values(expected).filter((code) => code === 'ok').length]);
  });
  await fc.assert(property, runs(200));
});

test('anything else is no message, and never throws', async () => {
  await fc.assert(
    fc.property(fc.oneof(fc.anything(), fc.json(), messages), (input) => parseFromPage(input) === undefined),
    runs(300),
  );
  const handle = 'x'.repeat(LIMITS.pageScriptMessageChars);
  expect(parseFromPage(JSON.stringify({ type: 'cancel', handle, seq: 1, id: 1 }))).toBeUndefined();
});

test('the value codec keeps data exactly', async () => {
  const key = fc.oneof(text, fc.constantFrom('__proto__', 'toJSON', 'array', 'length'));
  const property = fc.property(fc.anything({ key, withBigInt: true, stringUnit: 'binary' }), (value) => {
    const encoded = codec.encode(value);
    expect(codec.decode(encoded)).toEqual(value);
    expect(codec.encode(codec.decode(encoded))).toBe(encoded);
  });
  await fc.assert(property, runs(500));
});

test('the value codec stops early on a value that would never end', () => {
  let doubled = ['leaf'];
  for (let depth = 0; depth < 60; depth++) doubled = [doubled, doubled];
  expect(() => codec.encode(doubled)).toThrow(RangeError);
  expect(() => codec.encode(Array(2 ** 32 - 1))).toThrow(RangeError);
});
