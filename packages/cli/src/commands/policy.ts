import { statSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { browserTools, DEFAULT_POLICY, GenkanError, POLICY_FIELDS, type Policy, type PolicyField } from '@genkan/core';
import { relaxedFields } from '@genkan/core/protocol';
import type { TrustState, TrustStore } from '@genkan/node';
import { requireTerminal } from '@genkan/node/admin';
import { FLAGS, flagName } from '../policy-flags.js';
import { say, sayJson, sayTable } from '../terminal/output.js';
import { invalid, parseCount } from '../terminal/values.js';
import { ACCEPT_IN_BROWSER, grant, openTrust, type ReportOptions, readIntact } from '../trust.js';

type PolicyFlags = Partial<Record<PolicyField, string[]>>;

function show(value: Policy[PolicyField]): string {
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  return Array.isArray(value) ? value.join(', ') || 'none' : `${value}`;
}

function changes(before: Policy, after: Policy): string[] {
  const changed = POLICY_FIELDS.filter((field) => !isDeepStrictEqual(before[field], after[field]));
  return changed.map((field) => `${field}: ${show(after[field])}`);
}

function parsePatch(flags: PolicyFlags): Partial<Policy> {
  const entries = POLICY_FIELDS.flatMap((field) => {
    try {
      return flags[field] ? [[field, FLAGS[field].parse(flags[field])]] : [];
    } catch (error) {
      const { code, message, hint } = GenkanError.wrap(error);
      throw new GenkanError(code, `${flagName(field)}: ${message}`, hint);
    }
  });
  if (!entries.length) {
    throw new GenkanError(
      'INVALID_ARGUMENT',
      'No field was given.',
      'Give one as in `--cdp-mode on`. --help lists them.',
    );
  }
  const patch: Partial<Policy> = Object.fromEntries(entries);
  // A custom tool can have any name, so a typing mistake can only be pointed out.
  for (const name of patch.disabledTools ?? []) {
    if (!browserTools.some((tool) => tool.name === name)) say(`Note: ${JSON.stringify(name)} is not a standard tool.`);
  }
  return patch;
}

function sayOutcome(before: TrustState, after: TrustState): void {
  const lines = changes(before.policy, after.policy);
  say(...(lines.length ? lines : ['The policy allows the same as before.']));
  if (relaxedFields(before.policy, after.policy).length) say(ACCEPT_IN_BROWSER);
}

/** What a signed write needs, checked before the person is asked to confirm it. */
async function readForSigning(trust: TrustStore): Promise<TrustState> {
  requireTerminal();
  await trust.checkKey();
  return readIntact(trust);
}

export function showPolicy({ json }: ReportOptions): void {
  const { policy, revision, overlay } = readIntact(openTrust());
  if (json) {
    sayJson({ revision, policy, restricted: Object.keys(overlay) });
    return;
  }
  say(`Revision ${revision}`);
  sayTable(POLICY_FIELDS.map((field) => [field, `${show(policy[field])}${field in overlay ? ' (restricted)' : ''}`]));
}

export async function setPolicy(flags: PolicyFlags): Promise<void> {
  const patch = parsePatch(flags);
  const missing = patch.uploadRoots?.find((root) => !statSync(root, { throwIfNoEntry: false })?.isDirectory());
  if (missing) throw invalid(missing, 'a folder', 'An upload root is a folder that exists.');
  const trust = openTrust();
  sayOutcome(await readForSigning(trust), await grant(trust, { type: 'policy_set', patch }));
}

export async function restrictPolicy(flags: PolicyFlags): Promise<void> {
  const patch = parsePatch(flags);
  const trust = openTrust();
  sayOutcome(readIntact(trust), await trust.restrict({ type: 'policy_restrict', patch }));
}

export function policyHistory({ json }: ReportOptions): void {
  const history = openTrust().history();
  const rows = history.map(({ revision, time, auth, policy }, index) => [
    `${revision}`,
    time,
    auth,
    changes(history[index - 1]?.policy ?? DEFAULT_POLICY, policy).join('; ') || 'no change',
  ]);
  if (json) sayJson(history);
  else if (rows.length) sayTable([['REVISION', 'TIME', 'APPROVED BY', 'CHANGED'], ...rows]);
  else say('No policy has been signed yet, so the defaults apply.');
}

export async function rollBackPolicy(typed: string | undefined): Promise<void> {
  const trust = openTrust();
  const before = await readForSigning(trust);
  const revision = typed === undefined ? Math.max(before.revision - 1, 0) : parseCount(typed);
  if (revision && !trust.history().some((entry) => entry.revision === revision)) {
    throw invalid(
      `${revision}`,
      'a revision in the history',
      'Choose one from `genkan policy history`, or 0 for the defaults.',
    );
  }
  sayOutcome(before, await grant(trust, { type: 'policy_rollback', revision }));
}
