import { z } from 'zod';
import { DEFAULT_POLICY, POLICY_FIELDS, type Policy, policySchema } from './policy.js';

const baselineSchema = z.strictObject({
  revision: z.int().min(0),
  policy: policySchema,
  touched: z.partialRecord(policySchema.keyof(), z.int().min(1)),
});

/** A baseline as it is stored and sent: its JSON text, and the host key's signature over that text. */
export const signedBaselineSchema = z.strictObject({ body: z.string(), signature: z.string() });

/** A baseline's JSON text and its signature. */
export type SignedBaseline = z.infer<typeof signedBaselineSchema>;

/** The policy that the person last signed for. */
export interface Baseline {
  revision: number;
  policy: Policy;
  /** For each field, the last revision that wrote it. A browser relaxes a field only for a write it has not seen. */
  touched: Partial<Record<keyof Policy, number>>;
}

/** Reads a baseline without checking its signature. No baseline means the defaults, at revision 0. */
export function readBaseline(signed: SignedBaseline | null): Baseline {
  return signed ? baselineSchema.parse(JSON.parse(signed.body)) : { revision: 0, policy: DEFAULT_POLICY, touched: {} };
}

/** The baseline that follows `baseline` when `patch` is written. */
export function nextBaseline(baseline: Baseline, patch: Partial<Policy>): Baseline {
  const revision = baseline.revision + 1;
  const written = POLICY_FIELDS.filter((field) => patch[field] !== undefined);
  return {
    revision,
    policy: policySchema.parse({
      ...baseline.policy,
      ...Object.fromEntries(written.map((field) => [field, patch[field]])),
    }),
    touched: { ...baseline.touched, ...Object.fromEntries(written.map((field) => [field, revision])) },
  };
}
