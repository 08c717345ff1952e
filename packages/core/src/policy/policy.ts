import { z } from 'zod';
import { isWebOrigin } from '../origin.js';

/** Every policy field. */
export const policySchema = z.strictObject({
  cdpMode: z.boolean(),
  pageEval: z.boolean(),
  fileUpload: z.boolean(),
  uploadRoots: z.array(z.string().min(1).max(4096)),
  allowAllSites: z.boolean(),
  trustedSites: z.array(z.string().max(300).refine(isWebOrigin, 'must be an origin such as https://example.com')),
  disabledTools: z.array(z.string().min(1).max(64)),
  confirmHighRiskClick: z.boolean(),
  confirmTabClose: z.boolean(),
  confirmPageEval: z.boolean(),
  presenceConfirm: z.boolean(),
  evalMask: z.boolean(),
  confirmGraceMs: z.int().min(0).max(86_400_000),
  confirmTimeoutMs: z.int().min(100).max(3_600_000),
});

/** Some policy fields. */
export const policyPatchSchema = policySchema.partial();

/** What agents may do, and what the person is asked. */
export type Policy = z.infer<typeof policySchema>;

/** The name of a policy field. */
export type PolicyField = keyof Policy;

/** The policy of a new installation. */
export const DEFAULT_POLICY: Readonly<Policy> = {
  cdpMode: false,
  pageEval: false,
  fileUpload: false,
  uploadRoots: [],
  allowAllSites: false,
  trustedSites: [],
  disabledTools: [],
  confirmHighRiskClick: true,
  confirmTabClose: true,
  confirmPageEval: true,
  presenceConfirm: true,
  evalMask: true,
  confirmGraceMs: 60_000,
  confirmTimeoutMs: 120_000,
};

/** The policy fields, in the order that they are shown. */
export const POLICY_FIELDS = Object.keys(DEFAULT_POLICY) as readonly PolicyField[];

const grant = (a: boolean, b: boolean): boolean => a && b;
const guard = (a: boolean, b: boolean): boolean => a || b;
const intersection = (a: string[], b: string[]): string[] => {
  const inB = new Set(b);
  return a.filter((item) => inB.has(item));
};
const union = (a: string[], b: string[]): string[] => [...new Set([...a, ...b])];

/** For each field, the loosest value that allows no more than either of two. */
const STRICTER: { [F in PolicyField]: (a: Policy[F], b: Policy[F]) => Policy[F] } = {
  cdpMode: grant,
  pageEval: grant,
  fileUpload: grant,
  uploadRoots: intersection,
  allowAllSites: grant,
  trustedSites: intersection,
  disabledTools: union,
  confirmHighRiskClick: guard,
  confirmTabClose: guard,
  confirmPageEval: guard,
  presenceConfirm: guard,
  evalMask: guard,
  confirmGraceMs: Math.min,
  confirmTimeoutMs: Math.min,
};

function stricter<F extends PolicyField>(field: F, a: Policy[F], b: Policy[F] | undefined): Policy[F] {
  return b === undefined ? a : STRICTER[field](a, b);
}

function sameValue(a: Policy[PolicyField], b: Policy[PolicyField]): boolean {
  return Array.isArray(a) && Array.isArray(b) ? new Set(a).size === new Set(b).size : a === b;
}

/** Applies a restriction. The result never allows more than `policy` does, whatever `overlay` holds. */
export function restrictPolicy(policy: Policy, overlay: Partial<Policy>): Policy {
  return Object.fromEntries(
    POLICY_FIELDS.map((field) => [field, stricter(field, policy[field], overlay[field])]),
  ) as Policy;
}

/** The fields in which `next` allows something that `current` does not. */
export function relaxedFields(current: Policy, next: Partial<Policy>): PolicyField[] {
  return POLICY_FIELDS.filter((field) => {
    const value = next[field];
    // The stricter list is a subset or a superset of `value`, so comparing sizes is enough.
    return value !== undefined && !sameValue(value, stricter(field, value, current[field]));
  });
}

/** Whether policy lets a tool be listed and called. */
export function isToolEnabled(policy: Policy, name: string): boolean {
  if (name === 'page_eval' && !policy.pageEval) return false;
  if (name === 'page_upload' && !policy.fileUpload) return false;
  return !policy.disabledTools.includes(name);
}
