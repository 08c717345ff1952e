import { type ErrorCode, LIMITS } from '@genkan/core';
import * as z from 'zod';

/** The name of the port from a script's own world to the service worker. */
export const SCRIPT_PORT = 'genkan-page-script';

/** The limits that a wrapper carries into its document. The worker applies its own. */
export const SHIM_LIMITS = {
  messageChars: LIMITS.pageScriptMessageChars,
  valueDepth: LIMITS.valueDepth,
  callMs: LIMITS.callMs,
} as const;

const sequenced = { handle: z.string(), seq: z.int().positive() };

// Every field is a primitive. Richer values travel inside a string, in the lenient codec.
const fromPageSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('hello'), script: z.string(), revision: z.string(), token: z.string() }),
  z.strictObject({ type: z.literal('call'), ...sequenced, id: z.int(), api: z.string(), params: z.string() }),
  z.strictObject({ type: z.literal('cancel'), ...sequenced, id: z.int() }),
  z.strictObject({ type: z.literal('answer'), ...sequenced, id: z.int(), ok: z.boolean(), value: z.string() }),
]);

/** What a document sends, as JSON text. */
export type FromPage = z.infer<typeof fromPageSchema>;

/** The first message on a port. Only a wrapper of the script's current revision holds its token. */
export type Hello = Extract<FromPage, { type: 'hello' }>;

/** What a document is sent, as JSON text. `down` comes from its own end of the port. */
export type ToPage =
  | { type: 'bound'; handle: string; values: [key: string, encoded: string][] }
  | { type: 'refused'; code: ErrorCode; message: string; hint: string }
  | { type: 'down' }
  | { type: 'result'; id: number; value: string }
  | { type: 'failure'; id: number; code: ErrorCode; message: string; hint: string }
  | { type: 'changed'; key: string; value?: string }
  | { type: 'list'; id: number }
  | { type: 'invoke'; id: number; name: string; revision: number; args: string }
  | { type: 'abort'; id: number };

/** Reads a control message strictly: text within the limit, of a known type, with exactly that type's fields. */
export function parseFromPage(text: unknown): FromPage | undefined {
  if (typeof text !== 'string' || text.length > LIMITS.pageScriptMessageChars) return undefined;
  try {
    const raw = JSON.parse(text);
    return Object.hasOwn(raw, '__proto__') ? undefined : fromPageSchema.safeParse(raw).data;
  } catch {
    return undefined;
  }
}
