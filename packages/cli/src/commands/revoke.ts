import { GenkanError } from '@genkan/core';
import { say } from '../terminal/output.js';
import { pickByName } from '../terminal/pick.js';
import { openTrust, readIntact } from '../trust.js';

export async function revoke(browser: string | undefined, { all }: { all?: boolean }): Promise<void> {
  const trust = openTrust();
  if (all && browser !== undefined) {
    throw new GenkanError('INVALID_ARGUMENT', 'Both a browser and --all were given.', 'Give one of them.');
  }
  if (all) {
    await trust.restrict({ type: 'revoke_all' });
    return say(
      'The host key, the signed policy, every client and every passkey are revoked.',
      'Start again with `genkan setup`.',
    );
  }
  const target = pickByName(readIntact(trust).browsers, ({ label }) => label, browser ?? '', 'browser');
  if (!target.credentials.length) return say(`${JSON.stringify(target.label)} has no passkey.`);
  const { browsers } = await trust.restrict({ type: 'browser_revoke', id: target.id });
  say(`Forgot the passkeys of ${JSON.stringify(target.label)}.`);
  if (!browsers.some(({ extensionId, credentials }) => extensionId === target.extensionId && credentials.length)) {
    say('No passkey is left, so the next browser to enrol one does so on first use, unchallenged.');
  }
}
