import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REFERENCE_EXTENSION } from '@genkan/core';
import { createPresenceVerifier, openTrustStore } from '@genkan/node';
import { expect, onTestFinished } from 'vitest';
import { createAuthenticator } from './authenticator.js';

/** A home that lasts as long as the test. */
export function tempHome() {
  const home = mkdtempSync(join(tmpdir(), 'genkan-'));
  onTestFinished(() => rmSync(home, { recursive: true, force: true }));
  return home;
}

/** A person with a passkey in one browser, who grants through the public API. */
export async function enrolPerson(
  trust,
  { browser = 'desk', extensionId = REFERENCE_EXTENSION.id, sponsor, counts } = {},
) {
  const verifier = createPresenceVerifier({ trust, browser, extensionId });
  const passkey = createAuthenticator(extensionId, { counts });
  async function prove(subject, key = passkey) {
    const request = await verifier.begin(subject);
    return verifier.verify(request, key.get(request.options));
  }
  const vouched = sponsor && (await prove({ type: 'enroll' }, sponsor.passkey));
  await verifier.finishEnrolment(passkey.create(await verifier.beginEnrolment(vouched)));
  return { verifier, passkey, prove, grant: async (change) => trust.grant(change, await prove(change)) };
}

/** A new home with a host key and an enrolled person. */
export async function household() {
  const trust = openTrustStore({ home: tempHome() });
  await trust.mintKey({ store: 'file' });
  return { trust, home: trust.home, ...(await enrolPerson(trust)) };
}

/** Matches a refusal by its code and its message. */
export const refusal = (code, pattern = '') => ({ code, message: expect.stringMatching(pattern) });
