import type { z } from 'zod';
import { GenkanError } from '../errors.js';

/** What MCP and the model APIs all accept as a name. */
export const TOOL_NAME = /^[a-zA-Z][\w-]{0,63}$/;

/** What a tool works on. `tab` and `page` tools get a tab that the session may use; `page` tools, only on an approved site. */
export type Scope = 'browser' | 'tab' | 'page';

/**
 * The least gate that a tool gets. `read` is free, `act` needs a site at `ask`, `commit` is confirmed unless the site is
 * trusted, and `critical` needs the person's presence every time.
 */
export type Risk = 'read' | 'act' | 'commit' | 'critical';

/** A block of a reply, as a model receives it. */
export type ToolContent = { type: 'text'; text: string } | { type: 'image'; data: string; mimeType: string };

/** A tool, defined once. Its listing, client types, gates and documentation derive from this. */
export interface ToolDefinition<
  Name extends string = string,
  Input extends z.ZodObject = z.ZodObject,
  Output extends z.ZodType = z.ZodType,
> {
  name: Name;
  description: string;
  input: Input;
  output: Output;
  scope: Scope;
  risk: Risk;
  /** For a tool whose risk depends on its target: the least that inspecting the target may find. */
  leastRisk?: Risk;
  /** The deadline, without time spent waiting for the person. */
  timeoutMs?: number;
  /** What the person is asked. The default is the description. */
  summary?(input: z.output<Input>): string;
  /** What a model reads. The default is the output as JSON. */
  reply?(output: z.output<Output>): string | ToolContent[];
}

/** Defines a tool, keeping its name, input and output as types. */
export function defineTool<const Name extends string, Input extends z.ZodObject, Output extends z.ZodType>(
  tool: ToolDefinition<Name, Input, Output>,
): ToolDefinition<Name, Input, Output> {
  if (!TOOL_NAME.test(tool.name)) {
    throw new GenkanError(
      'INVALID_ARGUMENT',
      `${JSON.stringify(tool.name)} cannot name a tool.`,
      'Start with a letter, and use at most 64 letters, digits, _ and -.',
    );
  }
  return Object.freeze(tool);
}

/** Renders a tool's output as content for a model. */
export function renderReply(tool: Pick<ToolDefinition, 'reply'>, output: unknown): ToolContent[] {
  const reply = tool.reply ? tool.reply(output) : (JSON.stringify(output) ?? 'Done.');
  return typeof reply === 'string' ? [{ type: 'text', text: reply }] : reply;
}
