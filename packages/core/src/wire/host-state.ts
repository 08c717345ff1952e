import { z } from 'zod';
import { signedBaselineSchema } from '../policy/baseline.js';
import { policyPatchSchema } from '../policy/policy.js';
import { label } from './calls.js';

/** The languages of the screens. */
export const LANGUAGES = ['auto', 'en', 'zh_CN', 'zh_TW'] as const;

/** A language setting. */
export type Language = (typeof LANGUAGES)[number];

export const clientViewSchema = z.strictObject({
  /** Derived from the anchor alone: a changed anchor is another client. */
  id: z.string().max(64),
  /** A label. It authorises nothing. */
  name: label,
  grade: z.enum(['signer', 'hash', 'path', 'script', 'token']),
  /** What the anchor measures, for the person to read: a path, a script or a signer. */
  program: z.string().max(8192),
});

/** A client as the person sees it. */
export type ClientView = z.infer<typeof clientViewSchema>;

/** The trust record as one browser needs it. The host signs and pushes it whenever its content changes. */
export const hostStateSchema = z.strictObject({
  /** Counts the pushes on this connection, from 1. */
  sequence: z.int().min(1),
  killed: z.boolean(),
  baseline: signedBaselineSchema.nullable(),
  overlay: policyPatchSchema,
  clients: z.array(clientViewSchema),
  /** This browser's label. */
  label,
  /** This browser's passkeys. */
  passkeys: z.array(z.strictObject({ fingerprint: z.string(), enrolledAt: z.string() })),
  /** `null` until somebody chooses one. */
  language: z.enum(LANGUAGES).nullable(),
});

/** The trust record as one browser needs it. */
export type HostState = z.infer<typeof hostStateSchema>;
