import { LIMITS } from '@genkan/core';

const STRING = '"(?:[^"\\\\\\n]|\\\\.)*"';
const STRINGS = new RegExp(STRING, 'g');

/** A control or picture in a snapshot line: its role and name, then its ref, states and value. */
const ITEM = new RegExp(
  `(?<![^ ])(?:img (${STRING})|([a-z]+) (${STRING}) @\\d+` +
    `((?: (?:=|shows )${STRING}| options=\\[(?:${STRING},?)*\\]| type=[a-z-]+| \\+\\d+ more|` +
    ' (?:checked|mixed|pressed|selected|expanded|collapsed|current|invalid|disabled|readonly|required)\\b)*))',
  'g',
);

/** A line that Genkan wrote around the page's content. */
const FRAMING = /^\[(?!masked\])[a-z/].*\]$/;

/** What models call a role, and the roles that they mean. */
const ROLE_ALIASES = new Map([
  ['textbox', ['textbox', 'searchbox']],
  ['input', ['textbox', 'searchbox', 'spinbutton', 'combobox']],
  ['select', ['combobox', 'listbox']],
  ['button', ['button', 'clickable']],
]);

/** Text as it is compared: neither case, spacing, escapes, Genkan's marks nor the style of quotes matters. */
export const fold = (text: string): string =>
  text
    .normalize('NFKC')
    .toLowerCase()
    .replace(/[\s\\^]+|~~/g, '')
    .replace(/[‘’]/g, "'")
    .replace(/[“”]/g, '"');

const strings = (text: string): string =>
  (text.match(STRINGS) ?? []).map((quoted) => quoted.slice(1, -1).replaceAll('\\n', ' ')).join(' ');

/** A snapshot line as a person reads it, without roles, refs and cell edges. */
export function spoken(line: string): string {
  if (FRAMING.test(line)) return strings(line);
  return line
    .replace(/^#{1,6} /, '')
    .replace(ITEM, strings)
    .replace(/(?<![^ ])\|(?![^ ])/g, '');
}

function excerpt(line: string, at: number): string {
  if (line.length <= LIMITS.matchContextChars * 3) return line;
  let [from, to] = [
    Math.max(0, at - LIMITS.matchContextChars),
    Math.min(line.length, at + LIMITS.matchContextChars * 2),
  ];
  for (const { index, 0: item } of line.matchAll(ITEM)) {
    if (index >= to) break;
    if (item.length > LIMITS.matchContextChars * 5) continue;
    if (index < from && from < index + item.length) from = index;
    to = Math.max(to, index + item.length);
  }
  return `${from > 0 ? '…' : ''}${line.slice(from, to).toWellFormed()}${to < line.length ? '…' : ''}`;
}

/** Roughly where in a line a text is, to centre its excerpt. */
function positionOf(line: string, text: string): number {
  const [lower, sought] = [line.toLowerCase(), text.trim().toLowerCase()];
  const longest = sought.split(/\s+/).reduce((best, word) => (word.length > best.length ? word : best), '');
  return Math.max(0, lower.includes(sought) ? lower.indexOf(sought) : lower.indexOf(longest));
}

/** Where a line matches, or -1. */
function matchIn(line: string, text: string, sought: string, role: string | undefined): number {
  const isMatch = (): boolean => fold(spoken(line)).includes(sought);
  if (!role) return isMatch() ? positionOf(line, text) : -1;
  if (role === 'heading') return /^#{1,6} /.test(line) && isMatch() ? 0 : -1;
  if (role === 'row' || role === 'cell') return line.includes(' | ') && isMatch() ? positionOf(line, text) : -1;
  if (!line.includes('"')) return -1;
  const roles = ROLE_ALIASES.get(role) ?? [role];
  for (const { index, 0: item, 2: found = 'img' } of line.matchAll(ITEM)) {
    if (roles.includes(found) && fold(strings(item)).includes(sought)) return index;
  }
  return -1;
}

/** One line that matches. */
export interface Match {
  line: string;
  /** The nearest heading above it. */
  heading: string | undefined;
  /** The line after it, if this one has no control and that one does: a caption and its field or button. */
  next: string | undefined;
}

/** Searches a snapshot, which must be masked already so that no answer depends on a secret. */
export function search(snapshot: string, text: string, role?: string): Match[] {
  const sought = fold(text);
  const lines = snapshot.split('\n');
  const matches: Match[] = [];
  const hasRef = (line = ''): boolean => /" @\d/.test(line);
  const wanted = role?.trim().toLowerCase();
  let heading: string | undefined;
  for (const [index, line] of lines.entries()) {
    const isHeading = /^#{1,6} /.test(line);
    if (isHeading) heading = excerpt(line, 0);
    const at = matchIn(line, text, sought, wanted);
    if (at < 0) continue;
    const next = !hasRef(line) && hasRef(lines[index + 1]) ? excerpt(lines[index + 1] ?? '', 0) : undefined;
    matches.push({ line: isHeading ? (heading ?? line) : excerpt(line, at), heading, next });
  }
  return matches;
}

/** Whether a snapshot shows a text, which may run over several lines. */
export function shows(snapshot: string, text: string): boolean {
  return fold(snapshot.split('\n').map(spoken).join('')).includes(fold(text));
}
