import { GenkanError, LIMITS } from '@genkan/core';
import { createNonce, digest, type PresenceAct, presenceActSchema } from '@genkan/core/protocol';
import { credentialFingerprint, credentialsOf, isFirstUse } from '../trust/browsers.js';
import { grantSchema, parseChange } from '../trust/changes.js';
import { mintProof, type Proof, spendProof } from '../trust/proof.js';
import { type Credential, intact } from '../trust/record.js';
import type { ChangeSource, TrustStore } from '../trust/store.js';
import { presenceRefusal } from './refusal.js';
import type { TerminalGrant } from './terminal.js';
import { checkAssertion, checkRegistration, creationOptions, requestOptions } from './webauthn.js';

/** What presence can be proved for: a grant, an enrolment, a repair, or one critical call. */
export type PresenceSubject = TerminalGrant | Extract<PresenceAct, { type: 'enroll' | 'registration_repair' | 'page' }>;

/** A question to the person's authenticator. */
export interface PresenceRequest {
  requestId: string;
  /** Options for `navigator.credentials.get`, as JSON, or `null` if no enrolled passkey could answer. */
  options: object | null;
}

/** Options of {@link createPresenceVerifier}. */
export interface PresenceVerifierOptions {
  trust: TrustStore;
  /** The id of the browser profile, which its passkeys are bound to. */
  browser: string;
  /** The extension whose pages run the WebAuthn ceremonies. */
  extensionId: string;
}

/** Turns a touch of a passkey into a proof. Every refusal is `USER_DENIED`, and is audited. */
export interface PresenceVerifier {
  /** Opens a request that is bound to this browser and exactly this subject. It replaces the one before. */
  begin(subject: PresenceSubject): Promise<PresenceRequest>;
  /** Verifies the answer to a request. Right or wrong, the request is used up. */
  verify(request: Pick<PresenceRequest, 'requestId'>, assertion: object): Promise<Proof>;
  /**
   * Gives options for `navigator.credentials.create`, as JSON. An extension's first passkey needs no proof; each later
   * one needs a proof for `{ type: 'enroll' }`.
   */
  beginEnrolment(proof?: Proof): Promise<object>;
  /** Verifies the new passkey, and enrols it. */
  finishEnrolment(response: object): Promise<void>;
}

/** The host alone may take a click in the extension's window for presence, because only it hears from that window. */
export interface HostVerifier extends PresenceVerifier {
  confirmInWindow(request: Pick<PresenceRequest, 'requestId'>): Promise<Proof>;
}

interface Ceremony {
  challenge: string;
  expires: number;
}

function parseSubject(subject: PresenceSubject): PresenceSubject {
  const isAct = subject.type === 'enroll' || subject.type === 'registration_repair' || subject.type === 'page';
  const parsed = isAct ? parseChange(presenceActSchema, subject) : parseChange(grantSchema, subject);
  if (parsed.type === 'credential_add') throw presenceRefusal('invalid_enrolment');
  return parsed as PresenceSubject;
}

/** A verifier with the window's stand-in. The package does not export it. */
export function createHostVerifier(
  { trust, browser, extensionId }: PresenceVerifierOptions,
  surface?: string,
): HostVerifier {
  let pending: (Ceremony & { requestId: string; subject: PresenceSubject }) | undefined;
  let enrolment: (Ceremony & { auth: string; firstUse: boolean }) | undefined;

  const source = (): ChangeSource => ({
    surface,
    browser: trust.read().browsers.find(({ id }) => id === browser)?.label ?? browser,
  });

  /** Any browser's passkey vouches for an enrolment, which is how a second browser gets its first. */
  function eligible(subject: PresenceSubject): Credential[] {
    return credentialsOf(intact(trust.read()), extensionId, subject.type === 'enroll' ? undefined : browser);
  }

  function ceremony(subject: object, nonce: string): Ceremony {
    const statement = JSON.stringify(['genkan/1', 'presence', extensionId, browser, subject, nonce]);
    return {
      challenge: Buffer.from(digest(statement), 'hex').toString('base64url'),
      expires: Date.now() + LIMITS.passkeyMs,
    };
  }

  function refuse(kind: string, thrown: unknown): never {
    const error = GenkanError.wrap(thrown);
    trust.audit.record({ kind, ...source(), outcome: error.code, detail: error.message });
    throw error;
  }

  /** Uses the request up, and mints a proof if `judge` names an authorisation path. */
  async function answer(
    requestId: string,
    judge: (subject: PresenceSubject, challenge: string) => Promise<string>,
  ): Promise<Proof> {
    try {
      const request = pending;
      if (!request || request.requestId !== requestId) throw presenceRefusal('no_request');
      pending = undefined;
      if (Date.now() > request.expires) throw presenceRefusal('no_request');
      const { subject, challenge } = request;
      const auth = await judge(subject, challenge);
      const page = subject.type === 'page' ? { tool: subject.tool, origin: subject.origin ?? undefined } : {};
      trust.audit.record({ kind: 'presence', ...source(), ...page, outcome: 'ok', auth, detail: subject.type });
      return mintProof(trust.home, subject.type === 'enroll' ? { ...subject, browser, extensionId } : subject, auth);
    } catch (error) {
      return refuse('presence', error);
    }
  }

  return {
    async begin(unchecked) {
      pending = undefined;
      const subject = parseSubject(unchecked);
      const allowed = eligible(subject);
      const requestId = createNonce();
      pending = { ...ceremony(subject, requestId), requestId, subject };
      return {
        requestId,
        options: allowed.length > 0 ? requestOptions(extensionId, pending.challenge, allowed) : null,
      };
    },

    verify: ({ requestId }, assertion) =>
      answer(requestId, async (subject, challenge) => {
        const isAsserted = ({ id }: Credential): boolean => id === (assertion as { id?: unknown } | null)?.id;
        const credential = eligible(subject).find(isAsserted);
        if (!credential) {
          const elsewhere = credentialsOf(intact(trust.read()), extensionId).some(isAsserted);
          throw presenceRefusal(elsewhere ? 'wrong_browser' : 'credential_not_enrolled');
        }
        const counter = await checkAssertion(extensionId, challenge, credential, assertion);
        await trust.restrict({ type: 'credential_used', id: credential.id, counter });
        return `webauthn:${credentialFingerprint(credential)}`;
      }),

    confirmInWindow: ({ requestId }) =>
      answer(requestId, async (subject) => {
        if (eligible(subject).length > 0) throw presenceRefusal('passkey_required');
        return 'confirm_window';
      }),

    async beginEnrolment(proof) {
      enrolment = undefined;
      try {
        const state = intact(trust.read());
        const auth = proof ? spendProof(trust.home, { type: 'enroll', browser, extensionId }, proof) : 'first_use';
        const firstUse = !auth.startsWith('webauthn:');
        if (firstUse && !isFirstUse(state, extensionId)) throw presenceRefusal('passkey_required');
        const nonce = createNonce();
        enrolment = { ...ceremony({ type: 'credential_add' }, nonce), auth, firstUse };
        // An authenticator overwrites a passkey that has the same user id, so each gets a fresh one.
        const user = { id: Buffer.from(nonce, 'hex').toString('base64url'), name: `Genkan (${source().browser})` };
        return creationOptions(extensionId, enrolment.challenge, user, credentialsOf(state, extensionId, browser));
      } catch (error) {
        return refuse('enroll', error);
      }
    },

    async finishEnrolment(response) {
      const begun = enrolment;
      enrolment = undefined;
      if (!begun || Date.now() > begun.expires) return refuse('enroll', presenceRefusal('no_request'));
      const { challenge, firstUse, auth } = begun;
      const credential = await checkRegistration(extensionId, challenge, response).catch((error) =>
        refuse('enroll', error),
      );
      const change = { type: 'credential_add', browser, extensionId, credential, firstUse } as const;
      await trust.grant(change, mintProof(trust.home, change, auth), source());
    },
  };
}

/** Creates the verifier of one browser's passkeys. */
export function createPresenceVerifier(options: PresenceVerifierOptions): PresenceVerifier {
  const { begin, verify, beginEnrolment, finishEnrolment } = createHostVerifier(options);
  return { begin, verify, beginEnrolment, finishEnrolment };
}
