import type { Socket } from 'node:net';
import { type GenkanError, LIMITS } from '@genkan/core';
import { createLineSplitter, type Line } from './lines.js';

/** How long a peer gets to read its last frames. */
const LINGER_MS = 1000;

/** NDJSON over a socket. Lines are pulled, so a slow reader slows the sender and nothing piles up. */
export interface Channel {
  /** The next line, or `undefined` once the peer has gone. With `eager`, a line is refused before it ends. */
  read(maxBytes: number, eager?: boolean): Promise<Line | undefined>;
  write(json: string): void;
  /** Ends the connection, after telling the peer why. */
  close(error?: GenkanError): void;
  readonly open: boolean;
  readonly closed: Promise<void>;
}

export function openChannel(socket: Socket): Channel {
  const lines = createLineSplitter();
  let wake = (): void => {};
  let ending = false;
  // An error is always followed by `close`, and the peer's leaving is all that a reader needs to know.
  socket.on('error', () => {});
  const stir = (): void => wake();
  socket.on('readable', stir).on('close', stir);

  const stirred = (): Promise<void> =>
    new Promise((resolve) => {
      wake = resolve;
    });

  function write(json: string): void {
    if (!socket.writable) return;
    // A peer that has stopped reading must not fill this process's memory.
    if (socket.writableLength > 2 * LIMITS.replyBytes) socket.destroy();
    else socket.write(`${json}\n`);
  }

  return {
    async read(maxBytes, eager) {
      while (!ending) {
        const line = lines.next(maxBytes);
        if (line) return line;
        if (eager && lines.overflowing) return { oversized: true, head: '', tail: '' };
        const chunk: Buffer | null = socket.read();
        if (chunk) lines.push(chunk);
        else if (socket.destroyed) break;
        else await stirred();
      }
      return undefined;
    },
    write,
    closed: new Promise((resolve) => socket.once('close', () => resolve())),
    close(error) {
      if (ending) return;
      ending = true;
      if (error) write(JSON.stringify({ type: 'closing', error }));
      // Reading goes on, or a peer that is still writing would fail before it had read why.
      socket
        .end()
        .off('readable', stir)
        .on('data', () => {})
        .resume();
      setTimeout(() => socket.destroy(), LINGER_MS).unref();
      wake();
    },
    get open() {
      return !ending && !socket.destroyed;
    },
  };
}
