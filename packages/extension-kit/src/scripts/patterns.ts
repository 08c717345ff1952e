import { originPattern, webOrigin } from '@genkan/core';

interface Pattern {
  scheme: string;
  host: string;
  port: string;
  path: string;
}

const PATTERN = /^(\*|https?):\/\/(\*|(?:\*\.)?[\w-]+(?:\.[\w-]+)*|\[[\da-f:]+\])(?::(\*|\d{1,5}))?(\/[^\s#]*)$/i;

/** Reads a Chrome match pattern for http(s) pages. */
export function parsePattern(text: string): Pattern | undefined {
  const [, scheme, host, port = '*', path] = PATTERN.exec(text) ?? [];
  return scheme && host && path ? { scheme: scheme.toLowerCase(), host: host.toLowerCase(), port, path } : undefined;
}

function covers({ scheme, host, port }: Pattern, origin: string): boolean {
  const url = new URL(origin);
  return (
    (scheme === '*' || url.protocol === `${scheme}:`) &&
    (host === '*' || url.hostname === host || (host.startsWith('*.') && `.${url.hostname}`.endsWith(host.slice(1)))) &&
    (port === '*' || port === (url.port || (url.protocol === 'https:' ? '443' : '80')))
  );
}

/** The path parts of those patterns that cover an origin. */
export function pathsOn(matches: readonly string[], origin: string): string[] {
  return matches.flatMap((text) => {
    const pattern = parsePattern(text);
    return pattern && covers(pattern, origin) ? [pattern.path] : [];
  });
}

/** Narrows patterns to the approved origins, each with its exact scheme, host and port. */
export function narrow(matches: readonly string[], approved: readonly string[] | 'all'): string[] {
  if (approved === 'all') return [...matches];
  return approved.flatMap((origin) =>
    pathsOn(matches, origin).map((path) => originPattern(origin).slice(0, -2) + path),
  );
}

function fitsGlob(glob: string, text: string): boolean {
  const [first = '', ...parts] = glob.split('*');
  const last = parts.pop();
  if (last === undefined) return text === first;
  let from = first.length;
  for (const part of parts) {
    const found = text.indexOf(part, from);
    if (found < 0) return false;
    from = found + part.length;
  }
  return text.startsWith(first) && text.slice(from).endsWith(last);
}

/** Whether Chrome would start a script with these patterns in a document that loads from this address. */
export function matchesUrl(matches: readonly string[], address: string): boolean {
  const origin = webOrigin(address);
  if (!origin) return false;
  const { pathname, search } = new URL(address);
  return pathsOn(matches, origin).some((path) => fitsGlob(path, pathname + search));
}
