import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../../test/support/runs.js';
import { reveal, revealLine } from './reveal.js';

test('spells out characters that hide or reorder text', () => {
  expect(reveal('pay\u202Egpj.exe\u200B\r\u{E0041}\u3164')).toBe('pay⟨U+202E⟩gpj.exe⟨U+200B⟩⟨U+000D⟩⟨U+E0041⟩⟨U+3164⟩');
});

test('leaves ordinary text alone, in any script', () => {
  const text = 'Café 玄関 שלום 🙂\n\t<b>';
  expect(reveal(text)).toBe(text);
});

test('keeps a name on one line', () => {
  expect(revealLine('a\nb')).toBe('a⟨U+000A⟩b');
});

test('loses nothing: the original can be read back', async () => {
  const readBack = (shown: string) =>
    shown.replace(/⟨U\+([\dA-F]+)⟩/g, (_, hex) => String.fromCodePoint(Number.parseInt(hex, 16)));
  await fc.assert(
    fc.property(fc.string({ unit: 'binary' }), (text) => {
      expect(readBack(reveal(text))).toBe(text);
      expect(revealLine(text)).not.toMatch(/[\p{Bidi_Control}\n\r]/u);
    }),
    runs(100),
  );
});
