import type { Socket } from 'node:net';
import { GenkanError, LIMITS, REFERENCE_EXTENSION } from '@genkan/core';
import { attestPeer } from '../attest/attest.js';
import { clientOf } from '../attest/installed.js';
import { ensurePrivateDirectory, runDirectory } from '../trust/home.js';
import { type Channel, openChannel } from './channel.js';
import { type BridgeConnection, createConnection } from './connection.js';
import { draftEndpoint, findBridges, publishEndpoint, removeEndpoint, sweepEndpoints } from './endpoints.js';
import { greetBroker, randomHex, withinDeadline } from './handshake.js';
import { loadTransport } from './transport.js';

/** Options for {@link listenBridge}. */
export interface ListenOptions {
  home: string;
  /** The extension that this host serves. The default is the reference extension. */
  extensionId?: string;
  /** Takes each broker that attaches. Send it a `browser` frame first. */
  onConnection(connection: BridgeConnection): void;
  /** Hears of each peer that was turned away before it attached. */
  onRefusal?(error: GenkanError): void;
}

/** A host's end of the bridge. */
export interface BridgeListener {
  /** Stops listening, removes the host's files and ends every connection. */
  close(): Promise<void>;
}

/**
 * Listens for brokers on a socket that only this user can open, and announces it in `GENKAN_HOME/run`.
 * @throws `RATE_LIMITED` if the most browsers that Genkan serves are connected already.
 */
export async function listenBridge(options: ListenOptions): Promise<BridgeListener> {
  const { home, extensionId = REFERENCE_EXTENSION.id, onConnection, onRefusal } = options;
  ensurePrivateDirectory(runDirectory(home));
  sweepEndpoints(home);
  if (findBridges(home).length >= LIMITS.browsers) {
    throw new GenkanError('RATE_LIMITED', `${LIMITS.browsers} browsers are connected already.`, 'Close one of them.');
  }

  const endpoint = { id: randomHex().slice(0, 12), pid: process.pid, extensionId, secret: randomHex() };
  const channels = new Set<Channel>();
  let handshakes = 0;

  async function shakeHands(socket: Socket, channel: Channel): Promise<BridgeConnection> {
    if (handshakes >= LIMITS.handshakes) {
      throw new GenkanError('RATE_LIMITED', 'Too many clients are connecting at once.', 'Try again in a moment.');
    }
    handshakes++;
    try {
      const peer = await attestPeer(socket, { home });
      const attach = await greetBroker(channel, endpoint.secret);
      return createConnection(channel, await clientOf(peer, attach, home), attach.name);
    } finally {
      handshakes--;
    }
  }

  async function accept(socket: Socket): Promise<void> {
    const channel = openChannel(socket);
    channels.add(channel);
    void channel.closed.then(() => channels.delete(channel));
    try {
      const connection = await withinDeadline(channel, () => shakeHands(socket, channel));
      if (channel.open) onConnection(connection);
    } catch (thrown) {
      const error = GenkanError.wrap(thrown);
      channel.close(error);
      onRefusal?.(error);
    }
  }

  let stop: (() => void) | undefined;
  async function close(): Promise<void> {
    stop?.();
    removeEndpoint(home, endpoint.id);
    for (const channel of channels) channel.close();
    await Promise.all([...channels].map(({ closed }) => closed));
  }
  try {
    draftEndpoint(home, endpoint);
    stop = await (await loadTransport()).listen(home, endpoint.id, (socket) => void accept(socket));
    publishEndpoint(home, endpoint.id);
  } catch (error) {
    await close();
    throw error;
  }
  return { close };
}
