import { z } from 'zod';
import {
  call,
  cancel,
  frameId,
  label,
  offerSchema,
  refusal,
  refusalSchema,
  result,
  sessionClose,
  sessionOpen,
  toolName,
  waiting,
} from './calls.js';
import { clientViewSchema } from './host-state.js';

const hex = z
  .string()
  .max(256)
  .regex(/^[\da-f]+$/);
const short = z.string().max(300).optional();

/** What the extension tells the host about a finished call, for the audit log. */
const trail = { origin: short, auth: short };

/** What the host sends to the extension. */
export const toExtensionSchema = z.discriminatedUnion('type', [
  /** The first frame of a connection. */
  z.strictObject({ type: z.literal('host_hello'), protocol: z.int(), nonce: hex }),
  /** Signs the `host` statement. Sent again when a key is minted, or the record becomes readable again. */
  z.strictObject({ type: z.literal('enclave_proof'), publicKey: hex, signature: hex }),
  z.strictObject({
    type: z.literal('enclave_error'),
    reason: z.enum(['not_enrolled', 'record_unreadable', 'key_unreadable', 'extension_unknown', 'protocol_mismatch']),
    message: z.string(),
  }),
  /** The key that this connection proved has been destroyed. */
  z.strictObject({ type: z.literal('enclave_revoked') }),
  /** `body` is a `HostState` in JSON, signed with the `state` statement. One follows every proof. */
  z.strictObject({ type: z.literal('state'), body: z.string(), signature: hex }),
  z.strictObject({ type: z.literal('control_result'), id: frameId, value: z.unknown() }),
  z.strictObject({ type: z.literal('control_refusal'), id: frameId, error: refusalSchema }),
  /** An unpaired client has a call waiting. The host holds that call until the client is paired. */
  z.strictObject({ type: z.literal('pair_request'), code: z.string().max(20), client: clientViewSchema }),
  /** The request was settled elsewhere, or its client left. */
  z.strictObject({ type: z.literal('pair_closed'), code: z.string().max(20) }),
  /** `sequence` names the state under which the host admitted the call. */
  call.extend({ sequence: z.int() }),
  cancel,
  /** Sent only for an admitted client. `session` is prefixed with the client's id. */
  sessionOpen.extend({ clientId: z.string().max(64) }),
  sessionClose,
]);

/** What the extension sends to the host. */
export const fromExtensionSchema = z.discriminatedUnion('type', [
  /** Answers `host_hello`: the browser signs the `browser` statement, and challenges the host in turn. */
  z.strictObject({
    type: z.literal('enclave_challenge'),
    protocol: z.int(),
    nonce: hex,
    browser: z.strictObject({ publicKey: hex, signature: hex, name: label }),
  }),
  /** Sent once the host's answer has been judged, and again whenever it changes. */
  z.strictObject({
    type: z.literal('browser_status'),
    pinned: z.boolean(),
    userScripts: z.boolean().nullable(),
    tools: offerSchema,
  }),
  /** `op` and `params` are checked against `controlParams`. */
  z.strictObject({ type: z.literal('control'), id: frameId, op: z.string().max(40), params: z.unknown() }),
  /** Only the kinds that the extension owns. The host stamps the time, the surface and the browser. */
  z.strictObject({
    type: z.literal('audit_event'),
    kind: z.enum(['prompt_shown', 'prompt_answered', 'step', 'site_changed', 'grant_accepted', 'host_pinned']),
    client: label.optional(),
    tool: toolName.optional(),
    outcome: short,
    ...trail,
  }),
  result.extend(trail),
  refusal.extend(trail),
  waiting,
]);

/** A frame from the host to the extension. */
export type ToExtension = z.infer<typeof toExtensionSchema>;

/** A frame from the extension to the host. */
export type FromExtension = z.infer<typeof fromExtensionSchema>;
