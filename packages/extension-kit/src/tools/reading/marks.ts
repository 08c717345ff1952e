import { maskText } from '@genkan/core';

/** What Genkan writes for bold, italic, code, struck text and small digits. */
const MARKS = /[*`]|~~|(?<=\d)[_^](?=\d)/g;

/**
 * Masks the secrets that marks would hide from the usual masking, as in `**sk_live_**…` or ``Bearer `…` ``. A line with such a
 * secret loses its marks.
 */
export function maskAcrossMarks(text: string, secrets: readonly string[]): string {
  const lines = text.split('\n');
  const hasMarks = (line: string): boolean => line.search(MARKS) >= 0;
  const plain = lines.filter(hasMarks).join('\n').replace(MARKS, '');
  if (maskText(plain, secrets) === plain) return text;
  return lines
    .map((line) => {
      if (!hasMarks(line)) return line;
      // A password may itself hold a mark's character, so it is looked for before any is taken out.
      const bare = maskText(line, secrets).replace(MARKS, '');
      const masked = maskText(bare, secrets);
      return masked === bare ? line : masked;
    })
    .join('\n');
}
