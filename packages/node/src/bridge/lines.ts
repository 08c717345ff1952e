import { GenkanError } from '@genkan/core';

const NEWLINE = 0x0a;
/** Enough of an oversized line to see which request it was. */
const EDGE_BYTES = 256;

/** A line's text. Of a line past the limit only the two ends are kept. */
export type Line = { text: string } | { oversized: true; head: string; tail: string };

export interface LineSplitter {
  /** Adds bytes. Call `next` until it returns nothing. */
  push(chunk: Buffer): void;
  /** The next complete line. The limit is given each time, as it changes when a handshake ends. */
  next(maxBytes: number): Line | undefined;
  /** Whether the unfinished line is already past its limit. */
  readonly overflowing: boolean;
}

/** `Buffer.concat`, less the copy where there is only one part, as there mostly is. */
export const join = (parts: readonly Buffer[]): Buffer =>
  parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);

/** Splits bytes into lines. It looks at each byte once, and keeps no more of a line than the limit. */
export function createLineSplitter(): LineSplitter {
  const unread: Buffer[] = [];
  let parts: Buffer[] = [];
  let bytes = 0;
  let edges: { head: Buffer; tail: Buffer } | undefined;

  function add(part: Buffer, maxBytes: number): void {
    if (edges) {
      edges.tail = Buffer.concat([edges.tail, part.subarray(-EDGE_BYTES)]).subarray(-EDGE_BYTES);
      return;
    }
    parts.push(part);
    bytes += part.length;
    if (bytes <= maxBytes) return;
    const whole = Buffer.concat(parts);
    edges = { head: Buffer.from(whole.subarray(0, EDGE_BYTES)), tail: Buffer.from(whole.subarray(-EDGE_BYTES)) };
    parts = [];
  }

  function finish(): Line {
    const line: Line = edges
      ? { oversized: true, head: edges.head.toString(), tail: edges.tail.toString() }
      : { text: join(parts).toString() };
    parts = [];
    bytes = 0;
    edges = undefined;
    return line;
  }

  return {
    push: (chunk) => void unread.push(chunk),
    next(maxBytes) {
      for (let chunk = unread.shift(); chunk; chunk = unread.shift()) {
        const end = chunk.indexOf(NEWLINE);
        add(end < 0 ? chunk : chunk.subarray(0, end), maxBytes);
        if (end < 0) continue;
        if (end + 1 < chunk.length) unread.unshift(chunk.subarray(end + 1));
        return finish();
      }
      return undefined;
    },
    get overflowing() {
      return edges !== undefined;
    },
  };
}

/** The value of a JSON text, or `undefined`, which no JSON text has. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export const tooLarge = (what: string, bytes: number): GenkanError =>
  new GenkanError('TOO_LARGE', `The ${what} is larger than ${Math.floor(bytes / 1024)} KiB.`, 'Split it into parts.');
