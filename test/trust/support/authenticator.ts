import { createHash, generateKeyPairSync, randomBytes, sign } from 'node:crypto';
import { isoCBOR } from '@simplewebauthn/server/helpers';

const sha256 = (data) => createHash('sha256').update(data).digest();
const USER_PRESENT = 0x01;
const HAS_CREDENTIAL = 0x40;

/** A passkey in software, for tests that need no browser. `counts: false` is a synced passkey, which always says 0. */
export function createAuthenticator(extensionId, { counts = true } = {}) {
  const own = `chrome-extension://${extensionId}`;
  const { privateKey, publicKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const id = randomBytes(16);
  let count = 0;

  function header(flags, counter) {
    const tail = Buffer.from([flags, 0, 0, 0, 0]);
    tail.writeUInt32BE(counter, 1);
    return Buffer.concat([sha256(own), tail]);
  }

  function credential(parts) {
    const response = Object.fromEntries(
      Object.entries(parts).map(([name, bytes]) => [name, Buffer.from(bytes).toString('base64url')]),
    );
    const name = id.toString('base64url');
    return { id: name, rawId: name, type: 'public-key', clientExtensionResults: {}, response };
  }

  return {
    create({ challenge }, { format = 'none' } = {}) {
      const { x, y } = publicKey.export({ format: 'jwk' });
      const bytes = (text) => new Uint8Array(Buffer.from(text, 'base64url'));
      const cose = isoCBOR.encode(
        new Map([
          [1, 2],
          [3, -7],
          [-1, 1],
          [-2, bytes(x)],
          [-3, bytes(y)],
        ]),
      );
      const attested = [Buffer.alloc(16), Buffer.from([0, id.length]), id, cose];
      const authData = new Uint8Array(Buffer.concat([header(USER_PRESENT | HAS_CREDENTIAL, 0), ...attested]));
      return credential({
        clientDataJSON: JSON.stringify({ type: 'webauthn.create', challenge, origin: own }),
        attestationObject: isoCBOR.encode(
          new Map([
            ['fmt', format],
            ['attStmt', new Map()],
            ['authData', authData],
          ]),
        ),
      });
    },

    get({ challenge }, { origin = own, counter = counts ? ++count : 0, present = true } = {}) {
      const clientDataJSON = JSON.stringify({ type: 'webauthn.get', challenge, origin });
      const authenticatorData = header(present ? USER_PRESENT : 0, counter);
      const signature = sign('sha256', Buffer.concat([authenticatorData, sha256(clientDataJSON)]), privateKey);
      return credential({ clientDataJSON, authenticatorData, signature });
    },
  };
}
