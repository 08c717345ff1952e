import type { Readable, Writable } from 'node:stream';
import { LIMITS } from '@genkan/core';
import {
  INVALID_REQUEST,
  type JSONRPCMessage,
  PARSE_ERROR,
  parseJSONRPCMessage,
  type Transport,
} from '@modelcontextprotocol/server';
import { createLineSplitter, type Line, parseJson } from '../bridge/lines.js';

const ID = String.raw`"id"\s*:\s*(-?\d+|"[^"\\]*")`;
const ID_FIRST = new RegExp(String.raw`^\s*\{[^{[]*?${ID}\s*,`);
const ID_LAST = new RegExp(String.raw`${ID}[^{}[\]]*\}\s*$`);

type Reading = { message: JSONRPCMessage } | { id: unknown; error: { code: number; message: string } };

/** A message, or the error that the line gets. The SDK's own reader drops a bad line, and closes on a long one. */
export function readMcpLine(line: Line): Reading {
  if ('oversized' in line) {
    // Clients put the id before or after the parameters. With it, their request fails at once and does not time out.
    const id = (ID_FIRST.exec(line.head) ?? ID_LAST.exec(line.tail))?.[1];
    const message = `TOO_LARGE: The message is larger than ${LIMITS.mcpLineBytes / 1024} KiB. Split it into parts.`;
    return { id: parseJson(id ?? '') ?? null, error: { code: INVALID_REQUEST, message } };
  }
  // `trim` takes a byte order mark too, which PowerShell puts before piped text.
  const value = parseJson(line.text.trim());
  if (value === undefined) {
    return { id: null, error: { code: PARSE_ERROR, message: 'The line is not JSON. Send one message a line.' } };
  }
  try {
    return { message: parseJSONRPCMessage(value) };
  } catch {
    const id = (value as { id?: unknown } | null)?.id;
    return {
      id: typeof id === 'string' || typeof id === 'number' ? id : null,
      error: { code: INVALID_REQUEST, message: 'The line is not a JSON-RPC 2.0 message. Send one object a line.' },
    };
  }
}

export interface StdioTransport extends Transport {
  /** Resolves when the client has stopped writing or reading. */
  readonly ended: Promise<void>;
}

export function createStdioTransport(input: Readable, output: Writable): StdioTransport {
  const lines = createLineSplitter();
  const write = (message: unknown): Promise<void> =>
    new Promise((resolve) => output.write(`${JSON.stringify(message)}\n`, () => resolve()));

  function receive(chunk: Buffer): void {
    lines.push(chunk);
    for (let line = lines.next(LIMITS.mcpLineBytes); line; line = lines.next(LIMITS.mcpLineBytes)) {
      if ('text' in line && line.text.trim() === '') continue;
      const reading = readMcpLine(line);
      if ('message' in reading) transport.onmessage?.(reading.message);
      else void write({ jsonrpc: '2.0', ...reading });
    }
  }

  const transport: StdioTransport = {
    ended: new Promise((resolve) => {
      output.on('error', () => resolve());
      input.on('error', () => resolve());
      input.once('end', () => {
        // The last message may have no line end.
        receive(Buffer.from('\n'));
        resolve();
      });
    }),
    async start() {
      input.on('data', receive);
    },
    send: write,
    async close() {
      input.off('data', receive).pause();
      transport.onclose?.();
    },
  };
  return transport;
}
