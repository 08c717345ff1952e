import type { ErrorCode } from '@genkan/core';
import * as z from 'zod';

/** The name of the port from a script's own world to the service worker. */
export const SCRIPT_PORT = 'genkan-page-script';

/** Every limit that a page script can run into. */
export const SCRIPT_LIMITS = {
  /** A call, or a tool's result. */
  messageChars: 4_000_000,
  /** All the values of one script. Each of its documents starts with a copy. */
  storedChars: 1_000_000,
  keyChars: 1000,
  valueDepth: 64,
  replayWindow: 1024,
  callsInFlight: 1024,
  fetchesInFlight: 16,
  responseBytes: 3_000_000,
  /** How long a call waits for a binding, and a `fetch` for its whole response. */
  callMs: 30_000,
  /** How long a listing waits for a script to connect, and then for its `run` to finish. */
  startMs: 2000,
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
  if (typeof text !== 'string' || text.length > SCRIPT_LIMITS.messageChars) return undefined;
  try {
    const raw = JSON.parse(text);
    return Object.hasOwn(raw, '__proto__') ? undefined : fromPageSchema.safeParse(raw).data;
  } catch {
    return undefined;
  }
}
