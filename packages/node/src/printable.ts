/** Controls, line separators, and the invisible characters that reorder or hide text. */
const UNPRINTABLE = /[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu;

const escapeUnits = (text: string): string =>
  text.replace(/[\s\S]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * Makes text from a client, a page or a file safe to show on a terminal: it cannot move the cursor or start a line. A line
 * of JSON keeps its value, as the escapes are JSON's own.
 */
export function printable(text: string): string {
  return text.replace(UNPRINTABLE, escapeUnits);
}
