import type { Language } from '@genkan/core';

/** One text in every language, so that none can be missing. `{name}` stands for a value. */
export type Message = readonly [en: string, zh_CN: string, zh_TW: string];

/** The texts of one screen or part. */
export type Catalogue<Key extends string = string> = Record<Key, Message>;

const COLUMNS = { en: 0, 'zh-CN': 1, 'zh-TW': 2 } as const;

/** A language that the screens are written in, as its BCP 47 tag. */
export type Locale = keyof typeof COLUMNS;

export type Translate = (message: Message, values?: Record<string, string | number>) => string;

/** The locale for a setting. `auto` follows the browser, where Chinese goes by its script: Hong Kong reads Traditional. */
export function localeFor(setting: Language, browserLanguage: string): Locale {
  const { language, script } = new Intl.Locale(
    setting === 'auto' ? browserLanguage : setting.replace('_', '-'),
  ).maximize();
  if (language !== 'zh') return 'en';
  return script === 'Hant' ? 'zh-TW' : 'zh-CN';
}

export function translator(locale: Locale): Translate {
  return (message, values = {}) =>
    message[COLUMNS[locale]].replace(/\{(\w+)\}/g, (slot, name: string) => String(values[name] ?? slot));
}

/** A length of time in the largest unit that states it exactly. */
export function formatDuration(ms: number, locale: Locale): string {
  const [unit, size] =
    ms === 0 || ms % 60_000 ? ['second', 1000] : ms % 3_600_000 ? ['minute', 60_000] : ['hour', 3_600_000];
  return new Intl.NumberFormat(locale, { style: 'unit', unit, unitDisplay: 'long' }).format(ms / size);
}
