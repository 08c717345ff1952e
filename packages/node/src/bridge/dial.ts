import { GenkanError, LIMITS } from '@genkan/core';
import { type BrokerFrame, type HostFrame, hostFrameSchema } from '@genkan/core/protocol';
import { attestPeer } from '../attest/attest.js';
import type { Identity } from '../attest/identity.js';
import { isInstalledProgram } from '../attest/installed.js';
import { type Channel, openChannel } from './channel.js';
import type { BridgeEndpoint } from './endpoints.js';
import { expectFrame, greetHost, handshakeFailed, withinDeadline } from './handshake.js';
import { parseJson, tooLarge } from './lines.js';
import { loadTransport } from './transport.js';

/** Options for {@link dialBridge}. */
export interface DialOptions {
  home: string;
  /** One of the hosts that {@link findBridges} lists. */
  endpoint: BridgeEndpoint;
  /** A label for the person. */
  name: string;
  /** The client's token, if it is paired by one. */
  token?: string;
  /** The program that this one works for. The host believes this only of Genkan's own program. */
  client?: Identity;
  /** Which process may be the host. The default accepts only the recorded installation. */
  isHost?(identity: Identity): boolean | Promise<boolean>;
}

/** A broker's end of the bridge. It does not keep the process alive. */
export interface BridgeLink {
  /** The browser behind the host, as it first described itself. */
  readonly browser: Extract<HostFrame, { type: 'browser' }>;
  /** Starts reading, and resolves when the connection has ended. */
  receive(listener: (frame: HostFrame) => void): Promise<void>;
  /** @throws `TOO_LARGE`, having sent nothing. */
  send(frame: BrokerFrame): void;
  close(): void;
}

async function receive(channel: Channel, listener: (frame: HostFrame) => void): Promise<void> {
  try {
    for (let line = await channel.read(LIMITS.replyBytes); line; line = await channel.read(LIMITS.replyBytes)) {
      const frame = 'text' in line ? hostFrameSchema.safeParse(parseJson(line.text)).data : undefined;
      // An unreadable line may have been some call's answer. Ending the connection settles that call.
      if (!frame) return;
      listener(frame);
    }
  } finally {
    channel.close();
  }
}

/**
 * Connects to a host, measures it, and attaches after both have proved that they know the secret.
 * @throws `NOT_CONNECTED` or `PROTOCOL_MISMATCH`, or the host's own refusal.
 */
export async function dialBridge(options: DialOptions): Promise<BridgeLink> {
  const { home, endpoint, name, token, client, isHost = (host) => isInstalledProgram(host, home) } = options;
  const socket = await (await loadTransport()).connect(home, endpoint.id).catch((cause: NodeJS.ErrnoException) => {
    const message = `The browser's host does not answer (${cause.code ?? cause.message}).`;
    throw new GenkanError('NOT_CONNECTED', message, 'Open the browser, or run `genkan doctor`.', { cause });
  });
  const channel = openChannel(socket);
  const browser = await withinDeadline(channel, async () => {
    const host = await attestPeer(socket, { home }).catch((thrown) => {
      throw handshakeFailed(GenkanError.wrap(thrown).message.replace(/\.$/, ''));
    });
    if (!(await isHost(host))) {
      throw new GenkanError(
        'NOT_CONNECTED',
        `Process ${host.pid} listens on the bridge, and is not the installed Genkan host.`,
        'Restart the browser, and run `genkan doctor` if this goes on.',
      );
    }
    await greetHost(channel, endpoint.secret, { name, token, client });
    const first = await expectFrame(channel, 'browser', hostFrameSchema, LIMITS.replyBytes);
    if (first.type === 'browser') return first;
    throw first.type === 'closing' ? GenkanError.from(first.error) : handshakeFailed('the host named no browser');
  });
  socket.unref();
  return {
    browser,
    receive: (listener) => receive(channel, listener),
    send(frame) {
      const json = JSON.stringify(frame);
      if (Buffer.byteLength(json) > LIMITS.requestBytes) throw tooLarge('call', LIMITS.requestBytes);
      channel.write(json);
    },
    close: () => channel.close(),
  };
}
