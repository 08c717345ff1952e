import { LIMITS } from '@genkan/core';
import type { AuthenticationResponseJSON, RegistrationResponseJSON } from '@simplewebauthn/server';
import type { Credential } from '../trust/record.js';
import { presenceRefusal } from './refusal.js';

const ES256 = -7;

const descriptors = (credentials: Credential[]): object[] => credentials.map(({ id }) => ({ id, type: 'public-key' }));

/**
 * A page passes the bare id as its RP id, and Chrome hashes the whole origin. From 14.1 the library takes only a host name
 * here, so it is held at 14.0. A touch is enough: no PIN is demanded.
 */
function expectations(extensionId: string, expectedChallenge: string) {
  const origin = `chrome-extension://${extensionId}`;
  return { expectedChallenge, expectedOrigin: origin, expectedRPID: origin, requireUserVerification: false };
}

/** Options for `navigator.credentials.get`, as JSON. */
export function requestOptions(extensionId: string, challenge: string, allowed: Credential[]): object {
  return {
    rpId: extensionId,
    challenge,
    allowCredentials: descriptors(allowed),
    userVerification: 'preferred',
    timeout: LIMITS.passkeyMs,
  };
}

/** Options for `navigator.credentials.create`, as JSON. */
export function creationOptions(
  extensionId: string,
  challenge: string,
  user: { id: string; name: string },
  enrolled: Credential[],
): object {
  return {
    rp: { id: extensionId, name: 'Genkan' },
    user: { ...user, displayName: user.name },
    challenge,
    pubKeyCredParams: [{ type: 'public-key', alg: ES256 }],
    excludeCredentials: descriptors(enrolled),
    authenticatorSelection: { residentKey: 'discouraged', userVerification: 'preferred' },
    attestation: 'none',
    timeout: LIMITS.passkeyMs,
  };
}

/** Verifies an assertion, and gives its counter. The trust store judges that, under its lock. */
export async function checkAssertion(
  extensionId: string,
  challenge: string,
  { id, publicKey }: Credential,
  assertion: object,
): Promise<number> {
  const { verifyAuthenticationResponse } = await import('@simplewebauthn/server');
  const { verified, authenticationInfo } = await verifyAuthenticationResponse({
    ...expectations(extensionId, challenge),
    response: assertion as AuthenticationResponseJSON,
    credential: { id, publicKey: new Uint8Array(Buffer.from(publicKey, 'base64url')), counter: 0 },
  }).catch((cause) => {
    throw presenceRefusal('invalid_assertion', cause);
  });
  if (!verified) throw presenceRefusal('invalid_assertion');
  return authenticationInfo.newCounter;
}

/** Verifies a new passkey. */
export async function checkRegistration(extensionId: string, challenge: string, response: object): Promise<Credential> {
  const { verifyRegistrationResponse } = await import('@simplewebauthn/server');
  const { decodeAttestationObject, isoBase64URL } = await import('@simplewebauthn/server/helpers');
  try {
    const registration = response as RegistrationResponseJSON;
    const attestation = decodeAttestationObject(isoBase64URL.toBuffer(registration.response.attestationObject));
    // Given a certificate chain, the library would fetch revocation lists from the addresses in it. A self attestation,
    // which WebAuthn lets a browser pass on in place of `none`, has no chain.
    const format = attestation.get('fmt');
    const selfAttested = format === 'packed' && !attestation.get('attStmt').get('x5c');
    if (format !== 'none' && !selfAttested) throw new Error(`its attestation is ${format}, not none`);
    const { registrationInfo } = await verifyRegistrationResponse({
      ...expectations(extensionId, challenge),
      response: registration,
      supportedAlgorithmIDs: [ES256],
    });
    if (!registrationInfo) throw new Error('its signature is wrong');
    const { id, publicKey, counter } = registrationInfo.credential;
    return {
      id,
      publicKey: Buffer.from(publicKey).toString('base64url'),
      counter,
      enrolledAt: new Date().toISOString(),
    };
  } catch (cause) {
    throw presenceRefusal('invalid_enrolment', cause);
  }
}
