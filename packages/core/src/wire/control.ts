import { z } from 'zod';
import { isWebOrigin } from '../origin.js';
import { type Policy, policyPatchSchema } from '../policy/policy.js';
import { frameId, label, toolName } from './calls.js';
import { LANGUAGES } from './host-state.js';

const origin = z.string().max(300).refine(isWebOrigin);
const none = z.strictObject({});
const requestId = z.string().max(200);
const webAuthnJson = z.record(z.string(), z.unknown());

/** Something that a browser asks for, and that the host does only once the person has proved presence. */
export const presenceActSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('kill_release') }),
  z.strictObject({ type: z.literal('client_pair'), code: z.string().max(20) }),
  z.strictObject({ type: z.literal('policy_set'), patch: policyPatchSchema }),
  z.strictObject({ type: z.literal('site_trust'), origin }),
  z.strictObject({ type: z.literal('policy_rollback'), revision: z.int().min(0) }),
  z.strictObject({ type: z.literal('enroll') }),
  /** With the `browser` of a health check, only that one is registered. */
  z.strictObject({ type: z.literal('registration_repair'), browser: z.string().max(40).optional() }),
  /** One critical call. `payload` is the digest of exactly what the prompt shows. */
  z.strictObject({
    type: z.literal('page'),
    tool: toolName,
    origin: origin.nullable(),
    payload: z.string().length(64),
  }),
]);

/** Something that needs the person's presence. */
export type PresenceAct = z.infer<typeof presenceActSchema>;

/** The parameters of each request that the host answers itself. */
export const controlParams = {
  enclave_revoke: none,
  kill_engage: none,
  client_revoke: z.strictObject({ id: z.string().max(64) }),
  client_decline: z.strictObject({ code: z.string().max(20) }),
  presence_begin: z.strictObject({ act: presenceActSchema }),
  presence_assert: z.strictObject({ requestId, assertion: webAuthnJson }),
  presence_confirm: z.strictObject({ requestId }),
  enroll_finish: z.strictObject({ response: webAuthnJson }),
  browser_revoke: none,
  browser_rename: z.strictObject({ label: label.trim().min(1) }),
  registration_status: none,
  doctor_report: none,
  policy_restrict: z.strictObject({ patch: policyPatchSchema }),
  policy_history: none,
  lang_set: z.strictObject({ language: z.enum(LANGUAGES) }),
  audit_read: z.strictObject({ limit: z.int().min(1).max(500) }),
  /** Opens the `path` of a `page_upload` call that is in flight. */
  upload_open: z.strictObject({ call: frameId, path: z.string().max(4096) }),
  upload_read: z.strictObject({ call: frameId, offset: z.int().min(0) }),
};

/** The name of a control request. */
export type ControlOp = keyof typeof controlParams;

/** The parameters of a control request. */
export type ControlParams<Op extends ControlOp> = z.infer<(typeof controlParams)[Op]>;

/** What the person must answer. `options` are WebAuthn request options, or `null` where a click may stand in. */
export interface PresenceChallenge {
  requestId: string;
  options: object | null;
}

/** The host verified presence, did the act, and has already pushed the state that follows from it. */
export interface PresenceOutcome {
  /** The authorisation path: `webauthn:<fingerprint>` or `confirm_window`. */
  auth: string;
  /** For `enroll`: WebAuthn creation options, to be answered with `enroll_finish`. */
  creation?: object;
  /** For `policy_set` and `policy_rollback`: the fields that were written. */
  written?: Partial<Policy>;
  /** For `client_pair`: the client that was paired. */
  clientId?: string;
}

/** One line of a health report. */
export interface HealthCheck {
  name: string;
  status: 'ok' | 'warn' | 'fail';
  detail: string;
  cure?: string;
  /** For a registration: the browser that it is with, by a name such as `chrome`. */
  browser?: string;
}

/** One signed write in the policy's history. */
export interface PolicyRevision {
  revision: number;
  time: string;
  auth: string;
  policy: Policy;
}

/** One line of the audit log. It holds no page content and no typed value. */
export interface AuditRecord {
  time: string;
  kind: string;
  /** Where the event came from: `host`, `cli`, `broker` or `extension`. */
  surface: string;
  browser?: string;
  client?: string;
  tool?: string;
  origin?: string;
  /** `ok`, a refusal's code, or the person's choice. */
  outcome?: string;
  /** What authorised it, such as `site:act`, `grace`, `confirm_window`, `tty` or `webauthn:<fingerprint>`. */
  auth?: string;
  detail?: string;
  /** How many records this writer lost before this one. */
  dropped?: number;
}

/** The answer to each control request. */
export interface ControlResults {
  enclave_revoke: null;
  kill_engage: null;
  client_revoke: null;
  client_decline: null;
  presence_begin: PresenceChallenge;
  presence_assert: PresenceOutcome;
  presence_confirm: PresenceOutcome;
  enroll_finish: null;
  browser_revoke: null;
  browser_rename: null;
  registration_status: HealthCheck[];
  doctor_report: HealthCheck[];
  policy_restrict: null;
  policy_history: PolicyRevision[];
  lang_set: null;
  audit_read: AuditRecord[];
  /** The file's real path and the upload root that holds it, or `null` if no root does. */
  upload_open: { path: string; root: string; name: string; size: number } | null;
  /** At most `LIMITS.uploadChunkBytes`, in base64. */
  upload_read: { data: string };
}
