import type { AttachedScreen } from './screen.js';

interface Credential {
  credentialId: string;
}

const AUTHENTICATOR = {
  protocol: 'ctap2',
  transport: 'internal',
  hasResidentKey: true,
  hasUserVerification: true,
  isUserVerified: true,
};

/**
 * The person's authenticator. A virtual one belongs to a single page, so each screen gets its own, and every credential
 * is copied to the others whenever it is created or its counter moves.
 */
export class Passkeys {
  readonly #credentials = new Map<string, Credential>();
  readonly #authenticators = new Map<AttachedScreen, string>();

  async plugInto(screen: AttachedScreen): Promise<void> {
    await screen.send('WebAuthn.enable');
    const { authenticatorId } = await screen.send<{ authenticatorId: string }>('WebAuthn.addVirtualAuthenticator', {
      options: AUTHENTICATOR,
    });
    this.#authenticators.set(screen, authenticatorId);
    const onUse = ({ credential }: { credential: Credential }, sessionId: string): void => {
      if (sessionId !== screen.sessionId) return;
      this.#credentials.set(credential.credentialId, credential);
      for (const other of this.#authenticators.keys()) {
        // A screen that is closing needs no copy.
        if (other !== screen) this.#copy(credential, other).catch(() => {});
      }
    };
    screen.devtools.on('WebAuthn.credentialAdded', onUse).on('WebAuthn.credentialAsserted', onUse);
    void screen.closed.then(() => {
      screen.devtools.off('WebAuthn.credentialAdded', onUse).off('WebAuthn.credentialAsserted', onUse);
      this.#authenticators.delete(screen);
    });
    await Promise.all([...this.#credentials.values()].map((credential) => this.#copy(credential, screen)));
  }

  async #copy(credential: Credential, screen: AttachedScreen): Promise<void> {
    const authenticatorId = this.#authenticators.get(screen);
    // The first copy has none to replace.
    screen
      .send('WebAuthn.removeCredential', { authenticatorId, credentialId: credential.credentialId })
      .catch(() => {});
    await screen.send('WebAuthn.addCredential', { authenticatorId, credential });
  }
}
