import { GenkanError, LANGUAGES } from '@genkan/core';
import { policyPatchSchema, policySchema } from '@genkan/core/protocol';
import { z } from 'zod';
import { anchorSchema } from '../attest/anchor.js';
import {
  browserIdSchema,
  credentialSchema,
  extensionIdSchema,
  firstIssue,
  keyStoreSchema,
  labelSchema,
  maxClientsSchema,
} from './record.js';

export const restrictionSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('kill') }),
  z.strictObject({ type: z.literal('client_revoke'), id: z.string().max(64) }),
  /** A list is narrowed (`disabledTools`: widened), never replaced. */
  z.strictObject({ type: z.literal('policy_restrict'), patch: policyPatchSchema }),
  z.strictObject({ type: z.literal('extension_remove'), id: extensionIdSchema }),
  /** Forgets the passkeys of the browser with this id. */
  z.strictObject({ type: z.literal('browser_revoke'), id: browserIdSchema }),
  /** Destroys the host key, and with it everything that it signed. */
  z.strictObject({ type: z.literal('key_revoke') }),
  /** Destroys the key, and forgets every client and passkey. The kill switch and restrictions stay. */
  z.strictObject({ type: z.literal('revoke_all') }),
  z.strictObject({ type: z.literal('lang_set'), language: z.enum(LANGUAGES) }),
  z.strictObject({ type: z.literal('browser_rename'), id: browserIdSchema, label: labelSchema }),
  /** The host's note of a browser, which gives it a label of its own. */
  z.strictObject({
    type: z.literal('browser_seen'),
    id: browserIdSchema,
    extensionId: extensionIdSchema,
    name: z.string().max(200),
  }),
  /** The verifier's note of an assertion. It fails unless the counter advances. */
  z.strictObject({ type: z.literal('credential_used'), id: credentialSchema.shape.id, counter: z.int().min(0) }),
]);

export const grantSchema = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('kill_release') }),
  /** If another client has the name, this one gets a number after it, or with `replace` takes that one's place. */
  z.strictObject({
    type: z.literal('client_pair'),
    name: labelSchema,
    anchor: anchorSchema,
    replace: z.boolean().optional(),
  }),
  /** How many clients one browser serves at once. */
  z.strictObject({ type: z.literal('client_cap'), max: maxClientsSchema }),
  z.strictObject({ type: z.literal('policy_set'), patch: policyPatchSchema }),
  z.strictObject({ type: z.literal('site_trust'), origin: policySchema.shape.trustedSites.element }),
  /** Writes an earlier revision's policy as a new one. Revision 0 is the defaults. */
  z.strictObject({ type: z.literal('policy_rollback'), revision: z.int().min(0) }),
  z.strictObject({ type: z.literal('extension_add'), id: extensionIdSchema }),
  /** Mints a host key, and destroys the one before it, if any. */
  z.strictObject({ type: z.literal('key_reset'), store: keyStoreSchema }),
  /** Sets a damaged record aside, and starts an empty one with the kill switch on. */
  z.strictObject({ type: z.literal('recover') }),
  /** The last step of an enrolment. Only the verifier can prove it. */
  z.strictObject({
    type: z.literal('credential_add'),
    browser: browserIdSchema,
    extensionId: extensionIdSchema,
    credential: credentialSchema,
    firstUse: z.boolean(),
  }),
]);

/** A change that adds no power, and so needs no proof. */
export type Restriction = z.infer<typeof restrictionSchema>;

/** A change that adds power, and so needs a proof. */
export type Grant = z.infer<typeof grantSchema>;

/** Checks a change that may come from untyped code. */
export function parseChange<T>(schema: z.ZodType<T>, change: unknown): T {
  const parsed = schema.safeParse(change);
  if (parsed.success) return parsed.data;
  const message = `The change is not valid (${firstIssue(parsed.error)}).`;
  throw new GenkanError('INVALID_ARGUMENT', message, 'Correct it. Nothing was changed.');
}
