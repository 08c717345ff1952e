import { GenkanError, originPattern } from '@genkan/core';
import { type PresenceAct, type PresenceChallenge, type PresenceOutcome, refusals } from '@genkan/core/protocol';
import type { HostLink } from '../connection/host-link.js';
import type { Verified } from '../connection/verify.js';
import { accept, type Grants, grantsDigest, pendingGrants } from '../state/ratchet.js';
import type { StateStore } from '../state/store.js';
import type { PromptQueue } from './prompt-queue.js';
import { ALL_SITES, type PendingGrants, type PresenceAnswer } from './screens.js';
import type { Sites } from './sites.js';
import type { Control } from './tool.js';

const OWNER = 'host';

interface Parts {
  store: StateStore;
  link: HostLink;
  sites: Sites;
  prompts: PromptQueue;
  control: Control;
}

/** The only ways by which this browser comes to allow more: presence proved here, or acceptance in its own window. */
export class GrantDesk {
  readonly #parts: Parts;
  #exchange: { requestId: string; act: PresenceAct } | undefined;
  #underWay = 0;
  #offered: string | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** What was granted elsewhere and waits for the person here. */
  get pending(): PendingGrants | null {
    const { link, store } = this.#parts;
    if (!link.verified) return null;
    const grants = pendingGrants(store.state, link.verified.offer);
    if (!grants.release && Object.keys(grants.policy).length === 0) return null;
    const { trustedSites = [], allowAllSites } = grants.policy;
    const permissions = [...this.#newlyTrusted(trustedSites).map(originPattern), ...(allowAllSites ? ALL_SITES : [])];
    return { ...grants, permissions, digest: grantsDigest(grants, link.verified.offer) };
  }

  /** Keeps one prompt open for whatever is pending, unless the person has declined exactly that. */
  offerPending(): void {
    // A grant that is being made here changes what is pending before it ends, which must not open or close a prompt.
    if (this.#underWay > 0) return;
    const { store, prompts } = this.#parts;
    const { pending } = this;
    const grants =
      pending && pending.digest !== store.state.declined && (pending.release || !store.state.killed)
        ? pending
        : undefined;
    if (grants?.digest === this.#offered) return;
    this.#offered = grants?.digest;
    prompts.withdraw(OWNER);
    if (!grants) return;
    const { prompt } = prompts.join({
      key: `grants ${grants.digest}`,
      owner: OWNER,
      view: { kind: 'policy', choices: ['allow', 'deny', 'stop'], steps: [], grants, permissions: grants.permissions },
      apply: () => this.#granting(() => this.acceptPending(grants.digest)),
    });
    void prompt.answer.then(({ choice }) =>
      choice === 'deny' ? store.update({ declined: grants.digest }) : this.offerPending(),
    );
  }

  async acceptPending(digest: string): Promise<void> {
    const { pending } = this;
    if (pending?.digest !== digest)
      throw new GenkanError(
        'INVALID_ARGUMENT',
        'These grants have changed since they were shown.',
        'Review them again.',
      );
    await this.#accept(pending);
  }

  async acceptClient(id: string): Promise<void> {
    const { store } = this.#parts;
    if (!this.#host().offer.clientIds.includes(id)) throw refusals.revoked();
    await store.update({ clients: [...new Set([...store.state.clients, id])] });
  }

  /** Takes origins out of `trustedSites`, here at once and on the host if it is there. */
  async distrust(origins: string[]): Promise<void> {
    const { store, link, control } = this.#parts;
    const without = (sites: string[]): string[] => sites.filter((origin) => !origins.includes(origin));
    const { policy } = store.state;
    const offered = link.verified?.offer.policy.trustedSites ?? [];
    await store.update({ policy: { ...policy, trustedSites: without(policy.trustedSites) } });
    if (without(offered).length < offered.length)
      await control('policy_restrict', { patch: { trustedSites: without(offered) } });
  }

  /** Opens a presence exchange, which replaces any other. */
  async begin(act: PresenceAct): Promise<PresenceChallenge> {
    this.#host();
    const challenge = await this.#parts.control('presence_begin', { act });
    this.#exchange = { requestId: challenge.requestId, act };
    return challenge;
  }

  /** Has the host verify an answer, then puts in force here exactly the act that was proved. */
  async finish({ requestId, assertion }: PresenceAnswer, expected?: PresenceAct): Promise<PresenceOutcome> {
    const act = this.#exchange?.requestId === requestId ? this.#exchange.act : undefined;
    if (!act || (expected && JSON.stringify(expected) !== JSON.stringify(act))) {
      throw new GenkanError('USER_DENIED', 'This answer belongs to no open request.', 'Try again.');
    }
    this.#exchange = undefined;
    return this.#granting(async () => {
      const { control, store } = this.#parts;
      const outcome = await (assertion
        ? control('presence_assert', { requestId, assertion: { ...assertion } })
        : control('presence_confirm', { requestId }));
      store.note({ kind: act.type, outcome: 'ok', auth: outcome.auth });
      await this.#applyProved(act, outcome);
      return outcome;
    }).finally(() => this.offerPending());
  }

  async #granting<T>(grant: () => Promise<T>): Promise<T> {
    this.#underWay++;
    try {
      return await grant();
    } finally {
      this.#underWay--;
    }
  }

  async #applyProved(act: PresenceAct, { written, clientId }: PresenceOutcome): Promise<void> {
    if (act.type === 'kill_release') await this.#accept({ release: true });
    if (act.type === 'client_pair' && clientId) await this.acceptClient(clientId);
    if (act.type === 'policy_set') await this.#accept({ policy: act.patch });
    if (act.type === 'policy_rollback') await this.#accept({ policy: written });
    if (act.type === 'site_trust') {
      await this.#accept({ policy: { trustedSites: [...this.#parts.store.state.policy.trustedSites, act.origin] } });
      await this.#parts.sites.adopt([act.origin]);
    }
  }

  async #accept(approved: Partial<Grants>): Promise<void> {
    const { store, sites } = this.#parts;
    const next = accept(store.state, this.#host().offer, approved);
    const trusted = this.#newlyTrusted(next.policy.trustedSites);
    await Promise.all([store.update(next), sites.adopt(trusted)]);
  }

  #newlyTrusted(origins: string[]): string[] {
    return origins.filter((origin) => !this.#parts.store.state.policy.trustedSites.includes(origin));
  }

  #host(): Verified {
    const { verified } = this.#parts.link;
    if (!verified) throw refusals.notPinned();
    return verified;
  }
}
