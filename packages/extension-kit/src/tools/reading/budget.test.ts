import * as fc from 'fast-check';
import { expect, it } from 'vitest';
import { runs } from '../../../../../test/support/runs.js';
import { partOf } from './budget.js';

it('cuts any text into well-formed parts that lose nothing but the line break at a cut', async () => {
  const piece = fc.constantFrom('\n', ' ', 'word', '😀', '漢字', '12345', 'link "a b" @12', 'x'.repeat(90));
  await fc.assert(
    fc.property(fc.array(piece, { size: 'large' }), fc.integer({ min: 1, max: 60 }), (pieces, tokens) => {
      const text = pieces.join('');
      for (let from = 0; from !== undefined;) {
        const { part, next } = partOf(text, from, tokens);
        expect(part.isWellFormed()).toBe(true);
        expect(part.length).toBeLessThanOrEqual(tokens * 10);
        expect([part, `${part}\n`]).toContain(text.slice(from, next));
        expect(next ?? Number.POSITIVE_INFINITY).toBeGreaterThan(from);
        from = next;
      }
    }),
    runs(100, 8),
  );
});

it('does not cut a long line inside a control', () => {
  expect(partOf('one two link "three four five six" @12 seven', 0, 6).part).toBe('one two ');
});
