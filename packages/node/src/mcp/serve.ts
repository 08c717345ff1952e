import type { Readable, Writable } from 'node:stream';
import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { ToolDefinition } from '@genkan/core';
import {
  CLIENT_INFO_META_KEY,
  type Implementation,
  INVALID_PARAMS,
  type JSONRPCRequest,
  METHOD_NOT_FOUND,
  ProtocolError,
  Server,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { describeTools, TOOL_INSTRUCTIONS } from '../broker/describe.js';
import type { Broker, Session, ToolReply } from '../broker/types.js';
import { dispatchWithProgress } from './progress.js';
import { createStdioTransport } from './stdio.js';

/** How long calls may go on after stdin ends, so that requests piped in from a shell get their answers. */
const DRAIN_MS = 1000;

/** Options for {@link serveMcp}. */
export interface ServeOptions {
  /** The server's name, as clients show it. The default is `genkan`. */
  name?: string;
  version?: string;
  /** The default is stdin. */
  input?: Readable;
  /** The default is stdout, on which nothing else may then be written. */
  output?: Writable;
}

/** The parameters of `tools/call`, as far as the protocol fixes them. The broker checks the arguments. */
function readToolCall({ method, params = {} }: JSONRPCRequest): { name: string; arguments: object } {
  if (method !== 'tools/call') throw new ProtocolError(METHOD_NOT_FOUND, 'Method not found');
  const { name } = params;
  const args = params.arguments ?? {};
  if (typeof name === 'string' && typeof args === 'object' && !Array.isArray(args)) return { name, arguments: args };
  throw new ProtocolError(INVALID_PARAMS, 'tools/call takes a name, and its arguments as an object.');
}

/**
 * Serves a broker's tools over stdio, as one session, to clients of every MCP revision that the SDK knows. It resolves
 * when the input ends, having closed the broker.
 */
export async function serveMcp<Tool extends ToolDefinition>(
  broker: Broker<Tool>,
  { name = 'genkan', version = '0.0.0', input = process.stdin, output = process.stdout }: ServeOptions = {},
): Promise<void> {
  const calls = new Set<Promise<ToolReply>>();
  let session: Session<Tool> | undefined;

  // The SDK may build a server for a client's probe, and then another that it keeps.
  function createServer(): Server {
    const capabilities = { tools: { listChanged: true } };
    const server = new Server({ name, version }, { capabilities, instructions: TOOL_INSTRUCTIONS });
    server.setRequestHandler('tools/list', () => ({ tools: describeTools(broker.tools, 'mcp') }));
    // For a registered handler the SDK validates each call twice and its reply once, which is a tenth of this process's work.
    server.fallbackRequestHandler = (request, { mcpReq }) => {
      const params = readToolCall(request);
      // Since 2026-07-28 a client names itself in each request, and not in `initialize`.
      const envelope: { [CLIENT_INFO_META_KEY]?: Implementation } = mcpReq.envelope ?? {};
      session ??= broker.session({ label: (envelope[CLIENT_INFO_META_KEY] ?? server.getClientVersion())?.name });
      const call = dispatchWithProgress(session, params.name, params.arguments, mcpReq);
      calls.add(call);
      return call.finally(() => calls.delete(call));
    };
    server.onclose = broker.on('tools', () => void server.sendToolListChanged().catch(() => {}));
    return server;
  }

  const transport = createStdioTransport(input, output);
  const serving = serveStdio(createServer, { transport });
  await transport.ended;
  await nextTurn();
  await Promise.race([Promise.all(calls), sleep(DRAIN_MS, undefined, { ref: false })]);
  await broker.close();
  await nextTurn();
  await serving.close();
}
