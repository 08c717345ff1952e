import { isDeepStrictEqual } from 'node:util';
import { GenkanError, type ListedTool, type ToolDefinition } from '@genkan/core';
import { z } from 'zod';
import type { Session, ToolReply } from '../broker/types.js';
import { dispatchWithProgress, type McpRequest } from './progress.js';

/** An `McpServer` of `@modelcontextprotocol/server` or of `@modelcontextprotocol/sdk`. */
export interface McpToolServer {
  registerTool(name: string, config: never, handler: never): { remove(): void };
}

type Context = { mcpReq: McpRequest } | (Omit<McpRequest, 'notify'> & { sendNotification: McpRequest['notify'] });

/**
 * Adds a session's tools to an agent's own MCP server, and keeps them in step with policy and the connected extensions.
 * Call it before the server connects. A tool whose name the server has already is left out, with a line on stderr.
 * @returns What removes them again.
 */
export function registerTools<Tool extends ToolDefinition>(server: McpToolServer, session: Session<Tool>): () => void {
  const registered = new Map<string, { tool: ListedTool; entry: { remove(): void } }>();

  function register({ name, description, inputSchema }: ListedTool): { remove(): void } {
    // The SDK lists the real schema and checks nothing, so that Genkan can accept arguments as models send them.
    const config = { description, inputSchema: z.looseObject({}).meta(inputSchema) };
    const handler = (input: unknown, context: Context): Promise<ToolReply> => {
      const request = 'mcpReq' in context ? context.mcpReq : { ...context, notify: context.sendNotification };
      return dispatchWithProgress(session, name, input, request);
    };
    return server.registerTool(name, config as never, handler as never);
  }

  function show(tools: readonly ListedTool[]): void {
    for (const [name, { tool, entry }] of registered) {
      if (tools.some((listed) => isDeepStrictEqual(listed, tool))) continue;
      entry.remove();
      registered.delete(name);
    }
    for (const tool of tools) {
      try {
        if (!registered.has(tool.name)) registered.set(tool.name, { tool, entry: register(tool) });
      } catch (error) {
        // An extension can bring a name that the server has already, at any time. That must not end the server.
        console.error(`genkan: ${tool.name} was left out: ${GenkanError.wrap(error).message}`);
      }
    }
  }

  show(session.broker.tools);
  const stop = session.broker.on('tools', show);
  return () => {
    stop();
    show([]);
  };
}
