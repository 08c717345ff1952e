import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { codec } from './apis.js';
import { parseFromPage, SCRIPT_LIMITS } from './protocol.js';
import { ReplayWindow } from './replay-window.js';

test('the replay window agrees with remembering every number', () => {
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
  fc.assert(property, runs(300));
});

const text = fc.string({ unit: 'binary' });
const sequenced = { handle: text, seq: fc.integer({ min: 1 }), id: fc.integer() };
const messages = fc.oneof(
  fc.record({ type: fc.constant('hello'), script: text, revision: text, token: text }),
  fc.record({ type: fc.constant('call'), ...sequenced, api: text, params: text }),
  fc.record({ type: fc.constant('cancel'), ...sequenced }),
  fc.record({ type: fc.constant('answer'), ...sequenced, ok: fc.boolean(), value: text }),
);

test('a control message is read only with exactly its fields', () => {
  const names = fc.oneof(text, fc.constantFrom('__proto__', 'constructor', 'toString', 'grants', 'origin'));
  const property = fc.property(messages, names, fc.jsonValue(), fc.nat(), (message, name, value, pick) => {
    const parse = (fields) => parseFromPage(JSON.stringify(fields));
    const field = Object.keys(message)[pick % Object.keys(message).length];
    expect(parse(message)).toEqual(message);
    expect(parse({ ...message, [field]: undefined })).toBeUndefined();
    expect(parse({ ...message, [field]: [message[field]] })).toBeUndefined();
    if (!Object.hasOwn(message, name)) expect(parse({ ...message, [name]: value })).toBeUndefined();
  });
  fc.assert(property, runs(300));
});

test('anything else is no message, and never throws', () => {
  fc.assert(
    fc.property(fc.oneof(fc.anything(), fc.json(), messages), (input) => parseFromPage(input) === undefined),
    runs(300),
  );
  const handle = 'x'.repeat(SCRIPT_LIMITS.messageChars);
  expect(parseFromPage(JSON.stringify({ type: 'cancel', handle, seq: 1, id: 1 }))).toBeUndefined();
});

test('the value codec keeps data exactly', () => {
  const key = fc.oneof(text, fc.constantFrom('__proto__', 'toJSON', 'array', 'length'));
  const property = fc.property(fc.anything({ key, withBigInt: true, stringUnit: 'binary' }), (value) => {
    const encoded = codec.encode(value);
    expect(codec.decode(encoded)).toEqual(value);
    expect(codec.encode(codec.decode(encoded))).toBe(encoded);
  });
  fc.assert(property, runs(500));
});

test('the value codec stops early on a value that would never end', () => {
  let doubled = ['leaf'];
  for (let depth = 0; depth < 60; depth++) doubled = [doubled, doubled];
  expect(() => codec.encode(doubled)).toThrow(RangeError);
  expect(() => codec.encode(Array(2 ** 32 - 1))).toThrow(RangeError);
});
