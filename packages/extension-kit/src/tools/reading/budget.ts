/** A run that a tokeniser makes about one token of. */
const TOKEN = / ?[A-Z]?[a-z]{1,8}| ?[A-Z]{1,3}|\d{1,3}| ?[!-/:-@[-`{-~]{1,2}|\s{1,8}| ?[\u00c0-\u052f]{1,3}|./gsy;

/** A control with its value, inside which a line is not cut if that can be helped. */
const CONTROL = /\b[a-z]+ "(?:[^"\\]|\\.)*" @\d+(?: ="(?:[^"\\]|\\.)*")?/g;

/** How far `tokens` reach from `from`. It is an estimate, as each model counts in its own way. */
function reach(text: string, from: number, tokens: number): number {
  if (text.length - from <= tokens) return text.length;
  const token = new RegExp(TOKEN);
  token.lastIndex = from;
  for (let count = 0; count < tokens; count++) if (!token.test(text)) return text.length;
  return token.lastIndex;
}

/** Where to cut a line that is longer than the whole budget. */
function insideLine(text: string, from: number, limit: number): number {
  const space = text.lastIndexOf(' ', limit);
  const end = space > from ? space : limit + (/[\udc00-\udfff]/.test(text.charAt(limit)) ? 1 : 0);
  for (const { index, 0: control } of text.slice(from, end + 2000).matchAll(CONTROL)) {
    const start = from + index;
    if (start < end && end < start + control.length && start > from) return start;
  }
  return end;
}

/** The part of a text that starts at `from` and fits a budget, and where the next starts. It ends at a line if it can. */
export function partOf(text: string, from: number, tokens: number): { part: string; next: number | undefined } {
  const limit = reach(text, from, tokens);
  if (limit === text.length) return { part: text.slice(from), next: undefined };
  const lineEnd = text.lastIndexOf('\n', limit);
  const isAtLine = lineEnd > from + (limit - from) / 4;
  const end = isAtLine ? lineEnd : insideLine(text, from, limit);
  const next = isAtLine ? end + 1 : end;
  return { part: text.slice(from, end), next: next < text.length ? next : undefined };
}
