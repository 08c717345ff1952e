import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../../test/support/runs.js';
import { encodeValue, extentOf } from './encode-value.js';
import { formatValue, maskWith } from './format-value.js';
import { lastLines } from './lines.js';

const show = (value: unknown, maxValues = 10_000) =>
  formatValue(encodeValue(value, extentOf(maxValues)), (text) => text);

test('JSON comes out as the same JSON', async () => {
  await fc.assert(
    fc.property(fc.jsonValue({ maxDepth: 6 }), (value) => {
      expect(JSON.parse(show(value))).toEqual(value);
    }),
    runs(200, 5),
  );
});

test('any value is encoded as plain JSON and written on one line', async () => {
  const anything = fc.anything({
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
  });
  await fc.assert(
    fc.property(anything, (value) => {
      const encoded = encodeValue(value, extentOf(1000));
      expect(JSON.parse(JSON.stringify(encoded))).toEqual(encoded);
      expect(show(value)).not.toContain('\n');
    }),
    runs(200, 5),
  );
});

test('a shared value is no cycle, a getter may throw, and size is bounded', () => {
  const shared = { a: 1 };
  expect(show([shared, shared])).toBe('[{"a":1},{"a":1}]');
  expect(show(Object.defineProperty({}, 'a', { enumerable: true, get: () => JSON.parse('') }))).toBe(
    '{"a":[unreadable]}',
  );
  expect(show(new Array(1e9), 3)).toBe('[undefined,undefined,[more]]');
});

test('a known secret is masked although quoting would alter it', () => {
  expect(formatValue(encodeValue(['my "quoted" secret'], extentOf()), maskWith(['my "quoted" secret']))).toBe(
    '["[masked]"]',
  );
});

test('the last lines are kept, and the rest are counted', () => {
  expect(lastLines(['a', 'b', 'c', 'c'], { limit: 2 }, 'limit')).toBe('(1 earlier left out: use limit)\nb\nc ×2');
});

test("whatever stands under a secret's name is masked, a number or a nested value too", () => {
  const value = { password: 481516, token: { value: 'plain', parts: [7n], set: true }, user: { id: 7, name: 'Ada' } };
  expect(formatValue(encodeValue(value, extentOf()), maskWith([]))).toBe(
    '{"password":"[masked]","token":{"value":"[masked]","parts":[[masked]],"set":true},"user":{"id":7,"name":"Ada"}}',
  );
});
