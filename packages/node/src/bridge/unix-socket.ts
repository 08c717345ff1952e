import { once } from 'node:events';
import { chmodSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { basename, dirname, join, resolve } from 'node:path';
import { socketFile } from './endpoints.js';
import type { Transport } from './transport.js';

/** The size of `sun_path` on macOS, less its terminator. Node silently cuts a longer path. */
const SOCKET_PATH_BYTES = 103;

/** Reaches a socket in a deep folder through a link, which lives in a private folder for just that long. */
async function withShortPath<Result>(path: string, use: (path: string) => Promise<Result>): Promise<Result> {
  if (Buffer.byteLength(path) <= SOCKET_PATH_BYTES) return use(path);
  const folder = mkdtempSync('/tmp/genkan-');
  try {
    symlinkSync(resolve(dirname(path)), join(folder, 'run'));
    return await use(join(folder, 'run', basename(path)));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

export const unixSocket: Transport = {
  async listen(home, id, accept) {
    const server = createServer(accept);
    await withShortPath(socketFile(home, id), (path) => once(server.listen({ path, exclusive: true }), 'listening'));
    // A connection that could not be accepted is no reason to drop the others.
    server.on('error', () => {});
    chmodSync(socketFile(home, id), 0o600);
    return () => void server.close();
  },
  connect: (home, id) =>
    withShortPath(socketFile(home, id), async (path) => {
      const socket = connect({ path });
      await once(socket, 'connect');
      return socket;
    }),
};
