import { type ClientView, GenkanError, LANGUAGES, LIMITS, type Policy, REFERENCE_EXTENSION } from '@genkan/core';
import { policyPatchSchema, readBaseline, restrictPolicy, signedBaselineSchema } from '@genkan/core/protocol';
import { z } from 'zod';
import { type Anchor, anchorSchema, describeClient } from '../attest/anchor.js';

const RECORD_VERSION = 1;

export const labelSchema = z.string().trim().min(1).max(LIMITS.labelChars);
export const browserIdSchema = z.string().min(1).max(64);
export const extensionIdSchema = z.string().regex(/^[a-p]{32}$/, 'must be 32 letters from a to p');
export const keyStoreSchema = z.enum(['file', 'os']);
export const maxClientsSchema = z.int().min(1).max(LIMITS.clientsMax);

/** PowerShell gives a time an offset when it saves JSON. */
const timeSchema = z.iso.datetime({ offset: true });
const base64url = z.base64url().min(1).max(2048);

export const credentialSchema = z.strictObject({
  id: base64url,
  /** In COSE form. */
  publicKey: base64url,
  counter: z.int().min(0),
  enrolledAt: timeSchema,
});

const keySchema = z.strictObject({
  id: z.string().regex(/^[\da-f]{32}$/),
  publicKey: z.string().regex(/^[\da-f]{66}$/),
  store: keyStoreSchema,
});

const browserSchema = z.strictObject({
  id: browserIdSchema,
  label: labelSchema,
  extensionId: extensionIdSchema,
  credentials: z.array(credentialSchema),
});

const recordSchema = z.strictObject({
  version: z.literal(RECORD_VERSION),
  killed: z.boolean(),
  key: keySchema.nullable(),
  clients: z.array(z.strictObject({ name: labelSchema, anchor: anchorSchema, pairedAt: timeSchema })),
  maxClients: maxClientsSchema,
  browsers: z.array(browserSchema),
  extensions: z.array(extensionIdSchema),
  baseline: signedBaselineSchema.nullable(),
  overlay: policyPatchSchema,
  language: z.enum(LANGUAGES).nullable(),
});

/** The content of `trust.json`. */
export type TrustRecord = z.infer<typeof recordSchema>;

/** Where the host key's secret half is kept: a private file, or the system's credential store. */
export type KeyStore = z.infer<typeof keyStoreSchema>;

/** The host key, without its secret half. */
export type HostKey = z.infer<typeof keySchema>;

/** An enrolled passkey. */
export type Credential = z.infer<typeof credentialSchema>;

/** A browser profile that has connected or enrolled. */
export type BrowserProfile = z.infer<typeof browserSchema>;

/** A client that the person has paired. */
export interface PairedClient extends ClientView {
  anchor: Anchor;
  pairedAt: string;
}

/** The record, and what follows from it. */
export interface TrustState extends Omit<TrustRecord, 'clients'> {
  clients: PairedClient[];
  /** The baseline with the overlay applied: what is enforced. */
  policy: Policy;
  /** The baseline's revision. */
  revision: number;
  /** Why the record cannot be read. While this is set, `killed` is true and the rest is empty. */
  damage: GenkanError | null;
}

/** The record of a new installation: nobody is paired. */
export function emptyRecord(): TrustRecord {
  return {
    version: RECORD_VERSION,
    killed: false,
    key: null,
    clients: [],
    maxClients: LIMITS.clients,
    browsers: [],
    extensions: [],
    baseline: null,
    overlay: {},
    language: null,
  };
}

/** The first thing that a schema objects to, in a line. */
export function firstIssue({ issues: [issue] }: z.ZodError): string {
  return `${issue?.path.join('.') || 'the value'}: ${issue?.message}`.slice(0, 300);
}

/** Parses strictly. A newer version is `PROTOCOL_MISMATCH`; any other failure is damage. */
export function parseRecord(text: string): TrustRecord {
  const json = JSON.parse(text);
  if (Number.isInteger(json?.version) && json.version > RECORD_VERSION) {
    throw new GenkanError(
      'PROTOCOL_MISMATCH',
      `The trust record has version ${json.version}, and this Genkan reads version ${RECORD_VERSION}.`,
      'Update Genkan. The record has been left as it is.',
    );
  }
  const parsed = recordSchema.safeParse(json);
  if (!parsed.success) throw new Error(firstIssue(parsed.error));
  return parsed.data;
}

/** The policy that is enforced. */
export function effectivePolicy({ baseline, overlay }: TrustRecord): Policy {
  return restrictPolicy(readBaseline(baseline).policy, overlay);
}

/** Whether the host serves this extension. */
export function isKnownExtension({ extensions }: Pick<TrustRecord, 'extensions'>, id: string): boolean {
  return id === REFERENCE_EXTENSION.id || extensions.includes(id);
}

function deepFreeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze);
  return value;
}

/** Frozen, because every reader of a store shares it. */
export function stateOf(record: TrustRecord): TrustState {
  return deepFreeze({
    ...record,
    clients: record.clients.map((client) => ({ ...client, ...describeClient(client.anchor, client.name) })),
    policy: effectivePolicy(record),
    revision: readBaseline(record.baseline).revision,
    damage: null,
  });
}

/** The state, unless the record is damaged: its empty stand-in must not be taken for the truth. */
export function intact(state: TrustState): TrustState {
  if (state.damage) throw state.damage;
  return state;
}

/** What an unreadable record means. */
export function damagedState(damage: GenkanError): TrustState {
  return Object.freeze({ ...stateOf(emptyRecord()), killed: true, damage });
}
