import type { McpCommand, Sandbox } from 'genkan/testing';
import type { Mcp } from '../test/support/index.js';

/** A tool's name and arguments. */
export type Call = [name: string, args: Record<string, unknown>];

/** How one server spells each step. */
export interface Dialect {
  navigate(url: string): Call;
  /** The whole page, with its text. */
  snapshot(): Call;
  /** The cheapest snapshot that gives a form's refs, if that is another. */
  controls?(): Call;
  /** The cheapest read of a page's text, if that is not the snapshot. */
  text?(): Call;
  fill(ref: string, value: string): Call;
  select(ref: string, value: string): Call;
  check?(ref: string): Call;
  click(ref: string): Call;
  screenshot(): Call;
  /** Finds the ref in a control's line of a snapshot. */
  ref: RegExp;
}

/** One MCP server, with a browser of its own. */
export interface Contender {
  id: string;
  dialect: Dialect;
  command: McpCommand;
  mcp: Mcp;
  /** Set for Genkan. */
  box?: Sandbox;
  close(): Promise<void>;
}

/** Makes a call that must succeed, and times it as the client sees it. */
export async function timed({ mcp }: Contender, [name, args]: Call): Promise<{ ms: number; text: string }> {
  const start = performance.now();
  const { text, isError } = await mcp.call(name, args, { timeout: 180_000 });
  const ms = performance.now() - start;
  if (isError) throw new Error(`${name}: ${text.slice(0, 300)}`);
  return { ms, text };
}

export function findRef({ dialect }: Contender, snapshot: string, role: string, name: string): string {
  const control = `${role} "${name}"`;
  const line = snapshot.split(/\n| \| /).find((candidate) => candidate.includes(control));
  const ref = line?.match(dialect.ref)?.[1];
  if (!ref) throw new Error(`The snapshot has no ${control}:\n${snapshot.slice(0, 600)}`);
  return ref;
}
