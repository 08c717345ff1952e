import { DEFAULT_POLICY, LANGUAGES } from '@genkan/core';
import { createKeyPair, policySchema } from '@genkan/core/protocol';
import { z } from 'zod';

export const STATE_VERSION = 1;

const stateSchema = z.strictObject({
  version: z.literal(STATE_VERSION),
  /** Identifies this profile to the host. */
  key: z.strictObject({ secretKey: z.string(), publicKey: z.string() }),
  /** The host's public key. */
  pin: z.string().nullable(),
  compromised: z.boolean(),
  /** The host has yet to confirm that it destroyed this key. */
  revokeUnsent: z.string().nullable(),
  killed: z.boolean(),
  /** The latch was set here, and the host has yet to confirm it. */
  killUnsent: z.boolean(),
  /** The highest baseline revision seen. */
  revision: z.int().min(0),
  /** For each field, the last write of it that is fully in force here. */
  written: z.partialRecord(policySchema.keyof(), z.int()),
  policy: policySchema,
  clients: z.array(z.string()),
  /** The digest of grants that the person did not accept, so that they are not asked again. */
  declined: z.string().nullable(),
  /** Every approved origin. One is at `act` only if the policy trusts it too. */
  sites: z.record(z.string(), z.enum(['read', 'ask'])),
  language: z.enum(LANGUAGES),
});

/** All that this browser has decided to trust. */
export type TrustState = z.infer<typeof stateSchema>;

/** The part of the state that follows from one host key, as it stands before that host has granted anything. */
export const UNGRANTED = {
  revision: 0,
  written: {},
  policy: DEFAULT_POLICY,
  clients: [],
  declined: null,
} satisfies Partial<TrustState>;

/** The state of a new profile. It trusts no host, and so serves nothing. */
export function freshState(): TrustState {
  return {
    version: STATE_VERSION,
    key: createKeyPair(),
    pin: null,
    compromised: false,
    revokeUnsent: null,
    killed: false,
    killUnsent: false,
    sites: {},
    language: 'auto',
    ...UNGRANTED,
  };
}

/** How a stored value was read. */
export type Reading = { state: TrustState; found: 'nothing' | 'current' | 'damaged' | 'newer' };

/** Reads what was stored. Whatever cannot be understood counts as compromised, never as clean. */
export function readState(stored: unknown): Reading {
  if (stored === undefined) return { state: freshState(), found: 'nothing' };
  const parsed = stateSchema.safeParse(stored);
  if (parsed.success) return { state: parsed.data, found: 'current' };
  const isNewer = z.object({ version: z.number().gt(STATE_VERSION) }).safeParse(stored).success;
  return { state: { ...freshState(), compromised: true }, found: isNewer ? 'newer' : 'damaged' };
}
