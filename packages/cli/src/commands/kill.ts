import { GenkanError } from '@genkan/core';
import { requireTerminal } from '@genkan/node/admin';
import { say } from '../terminal/output.js';
import { ACCEPT_IN_BROWSER, grant, openTrust, readIntact } from '../trust.js';

export async function kill(): Promise<void> {
  const trust = openTrust();
  const { damage } = trust.read();
  // A newer Genkan that can read the record is still serving, and so is this one once a backup is restored.
  if (damage) {
    const message = `The kill switch was NOT set. ${damage.message}`;
    throw new GenkanError(damage.code, message, `Press Stop in each browser's Genkan extension. ${damage.hint}`);
  }
  await trust.restrict({ type: 'kill' });
  say('The kill switch is on: no agent can use the browser. Release it with `genkan unkill`.');
}

export async function unkill(): Promise<void> {
  const trust = openTrust();
  if (!readIntact(trust).killed) {
    requireTerminal();
    return say('The kill switch is already off.');
  }
  await grant(trust, { type: 'kill_release' });
  say('The kill switch is off.', ACCEPT_IN_BROWSER);
}
