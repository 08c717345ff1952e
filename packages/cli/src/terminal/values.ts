import { resolve } from 'node:path';
import { GenkanError, isWebOrigin, parseWebUrl } from '@genkan/core';
import { expandTilde } from '@genkan/node/admin';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, sec: 1000, m: 60_000, min: 60_000, h: 3_600_000 };

export function invalid(text: string, expected: string, hint: string): GenkanError {
  return new GenkanError('INVALID_ARGUMENT', `${JSON.stringify(text.slice(0, 100))} is not ${expected}.`, hint);
}

export function parseSwitch(text: string): boolean {
  if (/^(?:on|true|yes|y|1|enabled?)$/i.test(text.trim())) return true;
  if (/^(?:off|false|no|n|0|disabled?)$/i.test(text.trim())) return false;
  throw invalid(text, 'on or off', 'Give on or off.');
}

/** A whole number, with or without thousands separators. */
function wholeNumber(text: string): number {
  return /^(?:\d+|\d{1,3}(?:[,_]\d{3})+)$/.test(text) ? Number(text.replace(/\D/g, '')) : Number.NaN;
}

export function parseCount(text: string): number {
  const count = wholeNumber(text.trim());
  if (Number.isSafeInteger(count)) return count;
  throw invalid(text, 'a whole number', 'Give a number such as 20.');
}

/** Milliseconds, or a number with a unit. */
export function parseDuration(text: string): number {
  const [, amount, unit = ''] = /^(\d+(?:\.\d+)?) ?(ms|s|sec|m|min|h)$/.exec(text.trim().toLowerCase()) ?? [];
  const ms = amount ? Math.round(Number(amount) * (UNIT_MS[unit] ?? 1)) : wholeNumber(text.trim());
  if (Number.isSafeInteger(ms)) return ms;
  throw invalid(text, 'a duration', 'Give milliseconds, or a number with a unit, such as 90s or 2m.');
}

/** The origin of a host name or of any address on the site. */
export function parseSite(text: string): string {
  const { origin } = parseWebUrl(text);
  if (isWebOrigin(origin)) return origin;
  throw invalid(text, 'one site', 'Patterns are not supported. Name each site, such as mail.example.com.');
}

/** An absolute path. A shell leaves `~` alone in quotes and after `=` or a comma, so it is expanded now. */
export function parsePath(text: string): string {
  if (!text) throw invalid(text, 'a path', 'Name a folder.');
  return resolve(expandTilde(text));
}

/** The one of some names that a text spells, in any letter case and with any separators. */
export function findChoice<T extends string>(text: string, names: readonly T[]): T | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, '');
  return names.find((name) => plain(name) === plain(text));
}

export function parseChoice<T extends string>(text: string, names: readonly T[], what: string): T {
  const found = findChoice(text, names);
  if (found) return found;
  throw invalid(text, what, `Choose from: ${names.join(', ')}.`);
}

/** The items of a flag that can be repeated, or given a list with commas. `none` is the empty list. */
export function parseList(texts: readonly string[]): string[] {
  const items = texts.flatMap((text) => text.split(',')).map((item) => item.trim());
  return [...new Set(items.filter((item) => item && item.toLowerCase() !== 'none'))];
}
