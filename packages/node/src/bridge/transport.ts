import type { Socket } from 'node:net';
import { loadNative } from '../attest/native.js';
import { unixSocket } from './unix-socket.js';

/** A local byte stream that only this user can open. */
export interface Transport {
  /** Returns what stops the listening. */
  listen(home: string, id: string, accept: (socket: Socket) => void): Promise<() => void>;
  connect(home: string, id: string): Promise<Socket>;
}

export async function loadTransport(): Promise<Transport> {
  if (process.platform !== 'win32') return unixSocket;
  return (await import('./named-pipe.js')).createNamedPipe((await loadNative('koffi')).default);
}
