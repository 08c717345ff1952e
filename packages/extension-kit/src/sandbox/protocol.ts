import type { Refusal } from '@genkan/core';
import type { Encoded } from '../tools/inspecting/encode-value.js';

/** Asks the offscreen document for a sandbox. It answers by opening a port with this random name. */
export interface RunRequest {
  run: string;
}

/** Marks the one window message by which a sandboxed frame hands over its private port. */
export const HANDOVER = 'genkan-sandbox-port';

/** The sandboxed page. The manifest gives it an opaque origin and no `chrome.*`. */
export const SANDBOX_PAGE = 'sandbox.html';

/** Only its own script, a worker made from that, and the agent's code. Nothing can be fetched or framed. */
export const SANDBOX_CSP =
  "sandbox allow-scripts; default-src 'none'; script-src 'self' 'unsafe-eval'; worker-src blob:";

/** What the service worker sends to a script, as JSON text. */
export type ToScript =
  | { type: 'start'; code: string; tools: string[] }
  | { type: 'result'; id: number; output: unknown; text: string }
  | { type: 'refusal'; id: number; error: Refusal };

/** What a script sends, as JSON text. The agent's code shares that realm, so none of it is trusted. */
export type FromScript =
  | { type: 'ready' }
  | { type: 'call'; id: number; tool: string; args?: unknown }
  | { type: 'log'; values: Encoded[] }
  | { type: 'return'; value: Encoded }
  /** `call` names the refused call whose error was not caught. */
  | { type: 'throw'; message: string; call?: number; syntax?: boolean };
