import type { Span } from './span.js';

/** From this length a value is masked wherever it is. A shorter one must stand alone. */
const ANYWHERE_FROM = 8;

/** Masking these would alter roles and labels, and so tell the agent what the password is. */
const VOCABULARY =
  /^(?:password|passcode|masked|button|textbox|checkbox|combobox|clickable|checked|disabled|required|selected)$/i;

/** A PIN or a short word is on any page by chance. It is withheld only in its own field. */
function isDistinctive(value: string): boolean {
  if (value.length >= 6) return !VOCABULARY.test(value);
  return value.length >= 4 && /\p{L}/u.test(value) && /\P{L}/u.test(value);
}

/** Every way in which the known values are written in JSON, an address or a form. */
export function spellings(known: Iterable<string>): string[] {
  const all = new Set<string>();
  for (const value of known) {
    if (!isDistinctive(value.trim())) continue;
    const json = JSON.stringify(value).slice(1, -1);
    const address = value.replace(/\p{Cs}/gu, '\ufffd');
    for (const spelling of [
      value,
      value.trim().replace(/\s+/g, ' '),
      json,
      JSON.stringify(json).slice(1, -1),
      encodeURI(address),
      encodeURIComponent(address),
      new URLSearchParams({ '': value }).toString().slice(1),
    ]) {
      if (isDistinctive(spelling)) all.add(spelling);
    }
  }
  return [...all];
}

function standsAlone(text: string, start: number, end: number): boolean {
  const before = text.slice(Math.max(0, start - 3), start);
  // After `@` a number is a ref, and after `#` an order.
  const isLabelled = /[@#]$/.test(before) && /^\d+$/.test(text.slice(start, end));
  const isJoined = /[A-Za-z\d]$/.test(before) && !/%[\dA-F]{2}$|\\[nrt]$/.test(before);
  return !isLabelled && !isJoined && !/[A-Za-z\d]/.test(text.charAt(end));
}

function* placesOf(text: string, spelled: readonly string[]): Generator<Span> {
  for (const value of spelled) {
    for (let start = text.indexOf(value); start >= 0;) {
      const end = start + value.length;
      const isSecret = value.length >= ANYWHERE_FROM || standsAlone(text, start, end);
      if (isSecret) yield [start, end];
      start = text.indexOf(value, isSecret ? end : start + 1);
    }
  }
}

/** The backslash that keeps a page's text from passing for a ref, a cell's edge or a link. */
const ESCAPE = /\\(?=[@＠﹫|[\]])/g;

/** The places in a text where any of these spellings is, with or without such escapes. */
export function* knownSpans(text: string, spelled: readonly string[]): Generator<Span> {
  yield* placesOf(text, spelled);
  const bare = spelled.length > 0 ? text.replace(ESCAPE, '') : text;
  if (bare === text) return;
  const escapes = Array.from(text.matchAll(ESCAPE), ({ index }, earlier) => index - earlier);
  let passed = 0;
  for (const [start, end] of [...placesOf(bare, spelled)].sort(([a], [b]) => a - b)) {
    while ((escapes[passed] ?? end) < start) passed++;
    let inside = passed;
    while ((escapes[inside] ?? end) < end) inside++;
    yield [start + passed, end + inside];
  }
}
