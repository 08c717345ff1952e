// An MCP server that has a tool of its own, and gains the browser's with two lines.
import { createBroker } from '@genkan/node';
import { registerTools } from '@genkan/node/mcp';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const server = new McpServer({ name: 'notebook', version: '1.0.0' });
const notes = [];

server.registerTool('note_add', { description: 'Keep a note.', inputSchema: { text: z.string() } }, ({ text }) => {
  notes.push(text);
  return { content: [{ type: 'text', text: notes.join('\n') }] };
});

const broker = await createBroker({ name: 'Notebook' });
registerTools(server, broker.session());

await server.connect(new StdioServerTransport());
