import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { clickEffect, pressEffect } from '../tools/acting/effects.js';
import { parseKeys } from './keys.js';

const read = (keys, isMac = false) =>
  parseKeys(keys, isMac)
    .map(({ modifiers, key, text }) => `${[...modifiers, key].join('+')}=${text}`)
    .join('|');

test.each([
  ['enter', 'Enter=\r'],
  ['Control+A', 'Control+a='],
  ['ctrl + shift + t', 'Control+Shift+T='],
  ['Ctrl-c', 'Control+c='],
  ['cmd+a', 'Control+a='],
  ['A', 'Shift+A=A'],
  ['Shift+1', 'Shift+!=!'],
  ['Control++', 'Control+Shift++='],
  ['-', '-=-'],
  [' ', ' = '],
  ['Page Down', 'PageDown='],
  ['Tab  down é', 'Tab=|ArrowDown=|é=é'],
])('%j', (keys, expected) => expect(read(keys)).toBe(expected));

test('cmd is Meta on macOS', () => expect(read('cmd+a', true)).toBe('Meta+a='));

test.each(['', 'Hello', 'Hyper+a', 'Control+', 'constructor', '\u0016', 'a '.repeat(51)])('%j is refused', (keys) => {
  expect(() => parseKeys(keys, false)).toThrow(expect.objectContaining({ code: 'INVALID_ARGUMENT' }));
});

test('every spelling of paste is gated as a paste, wherever it stands', async () => {
  const paste = fc.oneof(
    fc.tuple(
      fc.constantFrom('control', 'ctrl', 'cmd', 'command', 'meta', 'mod', 'ctrl+shift'),
      fc.constantFrom('v', 'keyv'),
    ),
    fc.tuple(fc.constant('shift'), fc.constantFrom('insert', 'ins')),
  );
  const spelled = fc.mixedCase(
    fc.tuple(paste, fc.constantFrom('+', '-', ' + ')).map(([keys, plus]) => keys.join(plus)),
  );
  const others = fc.array(fc.constantFrom('Tab', 'a', 'ctrl+a'), { maxLength: 3 });
  await fc.assert(
    fc.property(others, spelled, others, fc.boolean(), (before, keys, after, isMac) => {
      expect(pressEffect(parseKeys([...before, keys, ...after].join(' '), isMac))).toBe('paste');
    }),
    runs(500),
  );
  expect(pressEffect(parseKeys('v Insert ctrl+a', false))).toBe('commit');
});

test.each([
  [{}, { link: {} }, 'ask', 'read'],
  [{}, { link: {} }, 'act', 'commit'],
  [{ button: 'right' }, { link: {} }, 'read', 'commit'],
  [{}, { focusOnly: true, editable: true }, 'ask', 'act'],
  [{ button: 'middle' }, { focusOnly: true, editable: true }, 'act', 'paste'],
  [{}, {}, 'ask', 'commit'],
])('a click %j on %j at %s is %s', (click, finding, level, effect) => {
  expect(clickEffect({ button: 'left', count: 1, ...click }, finding, level)).toBe(effect);
});
