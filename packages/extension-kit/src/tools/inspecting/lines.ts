import { LIMITS } from '@genkan/core';
import { cut } from '../../tabs/describe.js';

/** Logs and code are dense: about three characters make a token. */
export const REPLY_CHARS = LIMITS.replyTokens * 3;

/** Which lines of a list are wanted. */
export interface Selection {
  limit?: number | undefined;
  filter?: string | undefined;
}

/**
 * The last lines that match, within the reply budget, with repeats folded. The lines must be masked already, so that a
 * filter cannot probe a secret and a cut cannot split one.
 * @param narrow - The argument with which the caller can ask for fewer.
 */
export function lastLines(
  masked: readonly string[],
  { limit = LIMITS.logLines, filter = '' }: Selection,
  narrow: string,
): string {
  const wanted = filter.toLowerCase();
  const runs: { line: string; count: number }[] = [];
  for (const line of masked.filter((each) => each.toLowerCase().includes(wanted))) {
    const last = runs.at(-1);
    if (last?.line === line) last.count++;
    else runs.push({ line, count: 1 });
  }

  const shown: string[] = [];
  let chars = 0;
  for (const { line, count } of runs.slice(-limit).reverse()) {
    const text = cut(line, runs.length === 1 ? REPLY_CHARS : LIMITS.logLineChars) + (count > 1 ? ` ×${count}` : '');
    chars += text.length + 1;
    if (chars > REPLY_CHARS && shown.length > 0) break;
    shown.push(text);
  }
  if (shown.length < runs.length) shown.push(`(${runs.length - shown.length} earlier left out: use ${narrow})`);
  return shown.reverse().join('\n');
}
