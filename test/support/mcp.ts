import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { RequestOptions } from '@modelcontextprotocol/sdk/shared/protocol.js';
import type { CallToolResult } from '@modelcontextprotocol/sdk/types.js';
import type { McpCommand } from 'genkan/testing';

type Args = Record<string, unknown>;

export interface Mcp {
  client: Client;
  /** The server's process. */
  pid: number;
  call(
    name: string,
    args?: Args,
    options?: RequestOptions,
  ): Promise<{ text: string; isError: boolean; content: CallToolResult['content'] }>;
  /** The text of a call that must succeed. */
  ok(name: string, args?: Args): Promise<string>;
  close(): Promise<void>;
}

/** Starts an MCP server, and connects the official client to it. */
export async function connectMcp({ mcp }: { mcp: McpCommand }, name = 'test'): Promise<Mcp> {
  const client = new Client({ name, version: '1.0.0' });
  const transport = new StdioClientTransport(mcp);
  await client.connect(transport);
  const call: Mcp['call'] = async (name, args = {}, options = {}) => {
    const { content, isError = false } = (await client.callTool(
      { name, arguments: args },
      undefined,
      options,
    )) as CallToolResult;
    const text = content.flatMap((block) => (block.type === 'text' ? [block.text] : [])).join('\n');
    return { text, isError, content };
  };
  return {
    client,
    pid: transport.pid as number,
    call,
    async ok(name, args) {
      const { text, isError } = await call(name, args);
      if (isError) throw new Error(`${name} was refused: ${text}`);
      return text;
    },
    close: () => client.close(),
  };
}

/** The ref of a control in a snapshot: `refOf(snapshot, 'button "Save"')` is `'@12'`. */
export function refOf(snapshot: string, control: string): string {
  const ref = snapshot.split(`${control} @`)[1]?.match(/^\w+/)?.[0];
  if (!ref) throw new Error(`There is no ${control} in:\n${snapshot.slice(0, 4000)}`);
  return `@${ref}`;
}
