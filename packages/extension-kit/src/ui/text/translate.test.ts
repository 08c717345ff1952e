import { expect, test } from 'vitest';
import * as common from './common.js';
import * as controls from './controls.js';
import * as options from './options.js';
import * as pairing from './pairing.js';
import * as popup from './popup.js';
import * as prompt from './prompt.js';
import { formatDuration, localeFor, type Message, translator } from './translate.js';

test.each([
  ['auto', 'de-DE', 'en'],
  ['auto', 'zh', 'zh-CN'],
  ['auto', 'zh-SG', 'zh-CN'],
  ['auto', 'zh-HK', 'zh-TW'],
  ['zh_TW', 'zh-CN', 'zh-TW'],
  ['en', 'zh-CN', 'en'],
] as const)('the setting %s in a %s browser is %s', (setting, browser, locale) => {
  expect(localeFor(setting, browser)).toBe(locale);
});

test('every text is translated, with the same slots', () => {
  const messages: Message[] = [common, controls, options, pairing, popup, prompt]
    .flatMap((file) => Object.values(file))
    .flatMap((catalogue) => Object.values(catalogue));
  const slots = (text: string) => text.match(/\{\w+\}/g)?.sort();
  expect(messages.length).toBeGreaterThan(100);
  for (const [english, ...translations] of messages) {
    for (const translation of translations) {
      expect(translation).toMatch(/\p{Script=Han}/u);
      expect(slots(translation), english).toEqual(slots(english));
    }
  }
});

test('a value is never read as a slot or a pattern', () => {
  expect(translator('en')(['{a} {b}', '', ''], { a: '{b}$&', b: 1 })).toBe('{b}$& 1');
});

test('a duration is stated exactly', () => {
  const shown = [0, 1500, 90_000, 60_000, 7_200_000].map((ms) => formatDuration(ms, 'en'));
  expect(shown).toEqual(['0 seconds', '1.5 seconds', '90 seconds', '1 minute', '2 hours']);
});
