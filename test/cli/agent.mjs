// The least MCP client: it starts the server that Cursor's settings name, makes one call, and prints the result.
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createInterface } from 'node:readline';

const [settings, name, json] = process.argv.slice(2);
const { command, args, env } = JSON.parse(readFileSync(settings, 'utf8')).mcpServers.genkan;
const server = spawn(command, args, { env: { HOME: process.env.HOME, ...env }, stdio: ['pipe', 'pipe', 'inherit'] });
const send = (message) => server.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);

const clientInfo = { name: 'first-agent', version: '1' };
send({ id: 1, method: 'initialize', params: { protocolVersion: '2025-06-18', capabilities: {}, clientInfo } });
for await (const line of createInterface({ input: server.stdout })) {
  const { id, result } = JSON.parse(line);
  if (id === 1) {
    send({ method: 'notifications/initialized' });
    send({ id: 2, method: 'tools/call', params: { name, arguments: JSON.parse(json) } });
  } else if (id === 2) {
    console.log(JSON.stringify(result));
    server.stdin.end();
  }
}
