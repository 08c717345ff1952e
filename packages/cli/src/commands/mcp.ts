import { createBroker } from '@genkan/node';
import { serveMcp } from '@genkan/node/mcp';
import { VERSION } from '../version.js';

/** The MCP server. It speaks for the program at the other end of its stdin, never for itself. */
export async function mcp(): Promise<void> {
  await serveMcp(await createBroker({ client: 'parent' }), { version: VERSION });
}
