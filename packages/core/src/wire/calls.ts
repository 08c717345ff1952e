import { z } from 'zod';
import { ERROR_CODES } from '../errors.js';
import { LIMITS } from '../limits.js';
import { TOOL_NAME } from '../tools/define.js';

/** The version of both wires: broker to host, and host to extension. */
export const PROTOCOL_VERSION = 1;

export const frameId = z.int().min(0);
export const label = z.string().max(LIMITS.labelChars);
export const sessionId = z.string().min(1).max(200);
export const toolName = z.string().max(200);
export const refusalSchema = z.strictObject({ code: z.enum(ERROR_CODES), message: z.string(), hint: z.string() });

/** A tool that only the extension defines, as it is listed to clients. */
const listedToolSchema = z.strictObject({
  name: z.string().regex(TOOL_NAME),
  description: z.string().max(4096),
  inputSchema: z.record(z.string(), z.unknown()),
  risk: z.enum(['read', 'act', 'commit', 'critical']),
  timeoutMs: z.int().min(1),
});

/** What a browser serves now: the names of its enabled tools, and the listings of those that are its own. */
export const offerSchema = z.strictObject({ enabled: z.array(toolName), custom: z.array(listedToolSchema) });

/** A custom tool's listing. */
export type ListedTool = z.infer<typeof listedToolSchema>;

/** The tools that a browser serves now. */
export type ToolOffer = z.infer<typeof offerSchema>;

// These travel on both wires. The host rewrites ids and session names, so that no client can name another's.
export const call = z.strictObject({
  type: z.literal('call'),
  id: frameId,
  session: sessionId,
  tool: toolName,
  args: z.unknown(),
});
export const cancel = z.strictObject({ type: z.literal('cancel'), id: frameId });
/** Sent before a session's first call, and again after a reconnection, which resumes it. */
export const sessionOpen = z.strictObject({
  type: z.literal('session_open'),
  session: sessionId,
  label,
  /** The session has been at work before, which the browser may have forgotten. */
  resumed: z.boolean().optional(),
});
export const sessionClose = z.strictObject({ type: z.literal('session_close'), session: sessionId });
export const result = z.strictObject({ type: z.literal('result'), id: frameId, output: z.unknown() });
export const refusal = z.strictObject({ type: z.literal('refusal'), id: frameId, error: refusalSchema });
/** The call began (`prompt` is its kind) or ceased (`null`) to wait for the person. */
export const waiting = z.strictObject({
  type: z.literal('waiting'),
  id: frameId,
  prompt: z.string().max(20).nullable(),
});
