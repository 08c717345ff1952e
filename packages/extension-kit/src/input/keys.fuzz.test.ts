import { GenkanError } from '@genkan/core';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { parseKeys } from './keys.js';

const piece = fc.oneof(
  fc.constantFrom('ctrl', 'Shift', 'cmd', 'Enter', 'page', 'up', 'plus', 'F1', 'a', 'A', 'constructor', '__proto__'),
  fc.constantFrom('+', '-', ' ', '\n', '\t', '_'),
  fc.string({ unit: 'binary', maxLength: 2 }),
);

test('any text is refused by name, or is keys of which a shortcut types nothing', async () => {
  const property = fc.property(fc.array(piece), fc.boolean(), (pieces, isMac) => {
    let chords: ReturnType<typeof parseKeys>;
    try {
      chords = parseKeys(pieces.join(''), isMac);
    } catch (error) {
      return error instanceof GenkanError && error.code === 'INVALID_ARGUMENT';
    }
    return chords.every(
      ({ key, text, modifiers }) =>
        key !== '' && [...text].length <= (modifiers.every((name) => name === 'Shift') ? 1 : 0),
    );
  });
  await fc.assert(property, runs(1000));
});

test('a chord means the same in any letter case, and with either joiner', async () => {
  const modifiers = fc.subarray(['Control', 'Alt', 'Meta'], { minLength: 1 });
  const key = fc.constantFrom('Enter', 'ArrowUp', 'F12', 'a', 'z', '7');
  const spelt = fc.tuple(modifiers, key, fc.constantFrom('+', '-')).chain(([held, key, joiner]) => {
    return fc.tuple(fc.constant({ modifiers: held, key }), fc.mixedCase(fc.constant([...held, key].join(joiner))));
  });
  await fc.assert(
    fc.property(spelt, ([chord, text]) => void expect(parseKeys(text, false)).toMatchObject([chord])),
    runs(200),
  );
});

test.for(['a ', 'ctrl+', '+', ' '])('megabytes of %j are refused', (text) => {
  expect(() => parseKeys(text.repeat(4_000_000), false)).toThrow(/too many keys/);
});
