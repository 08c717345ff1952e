import { createInterface } from 'node:readline';
import { isatty } from 'node:tty';
import { GenkanError, type Policy } from '@genkan/core';
import { describeClient } from '../attest/anchor.js';
import { printable } from '../printable.js';
import { type Grant, grantSchema, parseChange } from '../trust/changes.js';
import { mintProof, type Proof } from '../trust/proof.js';
import type { TrustStore } from '../trust/store.js';

const PHRASE = 'allow';

/** A grant that can be confirmed on a terminal. */
export type TerminalGrant = Exclude<Grant, { type: 'credential_add' }>;

const quote = (value: unknown): string => printable(JSON.stringify(value));

function listFields(patch: Partial<Policy>): string {
  const fields = Object.entries(patch).filter(([, value]) => value !== undefined);
  return fields.map(([field, value]) => `\n  ${field}: ${quote(value)}`).join('');
}

/** The words come from the change itself, so what the person reads is what they approve. */
function describe(change: Grant, trust: TrustStore): string {
  switch (change.type) {
    case 'kill_release':
      return 'Release the kill switch, so that paired agents can use the browser again.';
    case 'client_pair': {
      const { grade, program } = describeClient(change.anchor, change.name);
      return `Let this program use your browser:\n  name: ${quote(change.name)}\n  ${grade}: ${quote(program)}`;
    }
    case 'client_cap':
      return `Serve up to ${change.max} clients at once.`;
    case 'policy_set':
      return `Sign this policy:${listFields(change.patch)}`;
    case 'site_trust':
      return `Let agents act on ${quote(change.origin)} without asking.`;
    case 'policy_rollback': {
      if (change.revision === 0) return 'Return to the default policy.';
      const earlier = trust.history().findLast(({ revision }) => revision === change.revision);
      return `Return to revision ${change.revision} of the policy.${listFields(earlier?.policy ?? {})}`;
    }
    case 'extension_add':
      return `Let the extension ${change.id} use this host.`;
    case 'key_reset': {
      const place = change.store === 'file' ? 'a private file' : "the system's credential store";
      const cost = trust.read().key ? ' The old key and the policy that it signed are destroyed.' : '';
      return `Create a host key in ${place}.${cost}`;
    }
    case 'recover':
      return 'Set the damaged trust record aside and start an empty one, with the kill switch on.';
    case 'credential_add':
      throw new GenkanError('INVALID_ARGUMENT', 'A terminal cannot enrol a passkey.', "Use the extension's options.");
  }
}

function ask(question: string): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: false });
  return new Promise<string>((resolve) => {
    terminal.once('close', () => resolve(''));
    terminal.question(question, resolve);
  }).finally(() => terminal.close());
}

/**
 * Checks that a person could type an answer.
 * @throws `USER_DENIED` if stdin is not a terminal.
 */
export function requireTerminal(): void {
  if (isatty(0)) return;
  throw new GenkanError(
    'USER_DENIED',
    'This needs the person at a real terminal, and stdin is not one.',
    'Run the command yourself in a terminal, with nothing piped into it.',
  );
}

/**
 * Shows a change on the terminal, and gives a proof for it once the person types the phrase.
 * @throws `USER_DENIED` for any other answer, and before any prompt if stdin is not a terminal.
 */
export async function confirmOnTerminal(options: { trust: TrustStore; change: TerminalGrant }): Promise<Proof> {
  const { trust } = options;
  const change = parseChange(grantSchema, options.change);
  try {
    requireTerminal();
    const answer = await ask(`${describe(change, trust)}\nType "${PHRASE}" to confirm: `);
    if (answer.normalize('NFKC').trim().toLowerCase() === PHRASE) return mintProof(trust.home, change, 'tty');
    throw new GenkanError('USER_DENIED', `The answer was not "${PHRASE}".`, 'Nothing was changed.');
  } catch (thrown) {
    const error = GenkanError.wrap(thrown);
    trust.audit.record({
      kind: 'presence',
      outcome: error.code,
      auth: 'tty',
      detail: `${change.type}: ${error.message}`,
    });
    throw error;
  }
}
