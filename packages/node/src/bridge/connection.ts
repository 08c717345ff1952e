import { setTimeout as sleep } from 'node:timers/promises';
import { GenkanError, LIMITS } from '@genkan/core';
import { type BrokerFrame, brokerFrameSchema, type HostFrame } from '@genkan/core/protocol';
import type { Identity } from '../attest/identity.js';
import type { Channel } from './channel.js';
import { type Line, parseJson, tooLarge } from './lines.js';
import { createPacer } from './rate.js';

/** A broker that was attested and has attached. Whether its client is admitted is for the host to decide. */
export interface BridgeConnection {
  /** The client: the peer itself, or the program that Genkan's own MCP server works for. */
  readonly identity: Identity;
  /** What the client calls itself. It authorises nothing. */
  readonly name: string;
  /** Starts reading. Frames come validated, in order, and within the rate limit. */
  onFrame(listener: (frame: BrokerFrame) => void): void;
  /** Hears once that the connection ended, whichever side ended it. */
  onClose(listener: () => void): void;
  send(frame: HostFrame): void;
  /** Ends the connection. An error settles the broker's calls in flight. */
  close(error?: GenkanError): void;
}

/** A valid frame, or the answer that the line gets instead. */
export function readBrokerLine(line: Line): { frame: BrokerFrame } | { answer: HostFrame } {
  const frame = 'text' in line ? brokerFrameSchema.safeParse(parseJson(line.text)).data : undefined;
  if (frame) return { frame };
  const error = (
    'text' in line
      ? new GenkanError('INVALID_ARGUMENT', 'The line is not a frame that a broker may send.', 'Use `createBroker`.')
      : tooLarge('call', LIMITS.requestBytes)
  ).toJSON();
  const id = /^\{"type":"call","id":(\d{1,15})[,}]/.exec('text' in line ? line.text : line.head)?.[1];
  return { answer: id ? { type: 'refusal', id: Number(id), error } : { type: 'fault', error } };
}

export function createConnection(channel: Channel, identity: Identity, name: string): BridgeConnection {
  const pace = createPacer(LIMITS.rateBurst, LIMITS.ratePerSecond);

  function send(frame: HostFrame): void {
    const json = JSON.stringify(frame);
    if (frame.type === 'result' && Buffer.byteLength(json) > LIMITS.replyBytes) {
      send({ type: 'refusal', id: frame.id, error: tooLarge('reply', LIMITS.replyBytes).toJSON() });
    } else channel.write(json);
  }

  async function pump(listener: (frame: BrokerFrame) => void): Promise<void> {
    for (let line = await channel.read(LIMITS.requestBytes); line; line = await channel.read(LIMITS.requestBytes)) {
      const wait = pace(performance.now());
      if (wait > 0) await sleep(wait);
      if (!channel.open) return;
      const read = readBrokerLine(line);
      if ('frame' in read) listener(read.frame);
      else send(read.answer);
    }
  }

  return {
    identity,
    name,
    onFrame: (listener) => void pump(listener).catch((thrown) => channel.close(GenkanError.wrap(thrown))),
    onClose: (listener) => void channel.closed.then(listener),
    send,
    close: (error) => channel.close(error),
  };
}
