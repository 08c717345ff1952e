import { GenkanError } from '@genkan/core';
import { type PresenceAct, type PresenceChallenge, type PresenceOutcome, readBaseline } from '@genkan/core/protocol';
import { anchorId } from '../attest/anchor.js';
import { BROWSER_NAMES } from '../install/browsers.js';
import { presenceRefusal } from '../presence/refusal.js';
import type { HostVerifier, PresenceSubject } from '../presence/verifier.js';
import { killRefusal } from '../trust/admit.js';
import type { Proof } from '../trust/proof.js';
import type { ChangeSource } from '../trust/store.js';
import type { HostContext, NativeHostOptions } from './context.js';
import type { PairingDesk } from './pairing-desk.js';

/** What a browser may ask for once the person has proved presence. */
export interface PresenceActs {
  begin(act: PresenceAct): Promise<PresenceChallenge>;
  /** Verifies the answer and does the act. Without an assertion, the answer is a click in the window. */
  finish(requestId: string, assertion?: object): Promise<PresenceOutcome>;
}

interface Parts extends Pick<NativeHostOptions, 'registration'> {
  verifier: HostVerifier;
  desk: PairingDesk;
  source(): ChangeSource;
}

export function createPresenceActs({ trust, audit }: HostContext, parts: Parts): PresenceActs {
  const { verifier, desk, registration, source } = parts;
  let asked: { requestId: string; subject: PresenceSubject } | undefined;

  function subjectOf(act: PresenceAct): PresenceSubject {
    if (act.type !== 'client_pair') return act;
    const { name, anchor } = desk.shown(act.code);
    return { type: 'client_pair', name, anchor };
  }

  async function repair(name: string | undefined): Promise<void> {
    const cure = 'Run `genkan doctor --fix`.';
    if (!registration) throw new GenkanError('EXECUTION_FAILED', 'This host cannot register itself.', cure);
    const browser = BROWSER_NAMES.find((known) => known === name);
    if (browser !== name) throw new GenkanError('INVALID_ARGUMENT', 'This host knows no such browser.', cure);
    await registration.repair(browser);
  }

  async function perform(subject: PresenceSubject, proof: Proof): Promise<Omit<PresenceOutcome, 'auth'>> {
    switch (subject.type) {
      case 'page': {
        const killed = killRefusal(trust.read());
        if (killed) throw killed;
        return {};
      }
      case 'enroll':
        return { creation: await verifier.beginEnrolment(proof) };
      case 'registration_repair':
        await repair(subject.browser);
        audit({ kind: subject.type, outcome: 'ok', auth: proof.auth, detail: subject.browser });
        return {};
    }
    const { baseline } = await trust.grant(subject, proof, source());
    if (subject.type === 'client_pair') return { clientId: anchorId(subject.anchor) };
    if (subject.type === 'policy_set') return { written: subject.patch };
    return subject.type === 'policy_rollback' ? { written: readBaseline(baseline).policy } : {};
  }

  return {
    async begin(act) {
      const subject = subjectOf(act);
      const request = await verifier.begin(subject);
      asked = { requestId: request.requestId, subject };
      return request;
    },

    async finish(requestId, assertion) {
      const subject = asked?.requestId === requestId ? asked.subject : undefined;
      const proof = await (assertion
        ? verifier.verify({ requestId }, assertion)
        : verifier.confirmInWindow({ requestId }));
      if (!subject) throw presenceRefusal('no_request');
      return { auth: proof.auth, ...(await perform(subject, proof)) };
    },
  };
}
