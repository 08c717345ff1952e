import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Client as McpClient } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import type { McpCommand } from 'genkan/testing';

export interface Reply {
  text: string;
  isError: boolean;
}

/** A broker in a process of its own, which takes one call at a time. */
export interface Client {
  pid: number;
  /** Rejects if the process ends first. */
  call(tool: string, args: Record<string, unknown>): Promise<Reply>;
  close(): Promise<void>;
}

export type StartClient = (mcp: McpCommand, onStderr: (data: Buffer) => void) => Promise<Client>;

export const startMcp: StartClient = async (mcp, onStderr) => {
  const client = new McpClient({ name: 'chaos', version: '1.0.0' });
  const transport = new StdioClientTransport({ ...mcp, stderr: 'pipe' });
  transport.stderr?.on('data', onStderr);
  await client.connect(transport);
  return {
    pid: transport.pid as number,
    async call(name, args) {
      const { content, isError } = await client.callTool({ name, arguments: args }, undefined, { timeout: 2 ** 30 });
      return { text: (content as Reply[]).map(({ text }) => text).join('\n'), isError: isError === true };
    },
    close: () => client.close(),
  };
};

export const startLibrary: StartClient = async ({ env }, onStderr) => {
  const child = fork(new URL('library-client.mjs', import.meta.url), { env, execArgv: [], silent: true });
  const exit = new AbortController();
  child.once('exit', () => exit.abort()).stderr?.on('data', onStderr);
  const next = async (): Promise<Reply> => (await once(child, 'message', { signal: exit.signal }))[0];
  await next();
  return {
    pid: child.pid as number,
    call(tool, args) {
      child.send({ tool, args }, () => {});
      return next();
    },
    async close() {
      if (child.connected) child.disconnect();
    },
  };
};
