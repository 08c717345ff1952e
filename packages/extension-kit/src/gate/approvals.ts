import { type ClientView, GenkanError, originPattern } from '@genkan/core';
import { digest, type PresenceAct } from '@genkan/core/protocol';
import type { HostLink } from '../connection/host-link.js';
import type { SiteLevel } from '../kit.js';
import type { StateStore } from '../state/store.js';
import type { Call } from './call.js';
import type { GrantDesk } from './grants.js';
import { type Answer, isApproval, type Prompt, type PromptQueue, type PromptRequest } from './prompt-queue.js';
import type { Choice, PromptStep } from './screens.js';
import type { Sites } from './sites.js';
import type { Control } from './tool.js';

interface Parts {
  store: StateStore;
  link: HostLink;
  sites: Sites;
  grants: GrantDesk;
  prompts: PromptQueue;
  control: Control;
}

/** One or more actions for the person to confirm together. */
export interface Question {
  key: string;
  gate: 'confirm' | 'presence';
  steps: PromptStep[];
  /** Set when all the steps share it. */
  origin: string | undefined;
  tabId: number | undefined;
  handover: boolean;
  pickFile: boolean;
}

const HOW_IT_ENDED = { expired: 'did not answer in time', closed: 'closed the prompt' } as Partial<
  Record<Answer['choice'], string>
>;
const declined = ({ choice }: Answer): string => `The person ${HOW_IT_ENDED[choice] ?? 'declined'}`;

/** Puts the pipeline's questions to the person, and remembers the grace that they gave. */
export class Approvals {
  readonly #parts: Parts;
  /** When grace began, by session, then by tab and origin. */
  readonly #grace = new Map<string, Map<string, number>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** An origin's level for one session in one tab. */
  levelFor(sessionId: string, tabId: number | undefined, origin: string | undefined): SiteLevel | undefined {
    const level = this.#parts.sites.levelOf(origin);
    const since = this.#grace.get(sessionId)?.get(`${tabId} ${origin}`);
    const inGrace = since !== undefined && performance.now() - since < this.#parts.store.state.policy.confirmGraceMs;
    return level === 'ask' && inGrace ? 'act' : level;
  }

  endSession(sessionId: string): void {
    this.#grace.delete(sessionId);
    this.#parts.prompts.withdraw(sessionId);
  }

  /** Asks on behalf of a client that the host is holding. */
  async offerPairing(client: ClientView, code: string): Promise<void> {
    const { prompt } = this.#parts.prompts.join(this.#clientRequest(client, `code ${code}`, code));
    if (!isApproval(await prompt.answer)) await this.#parts.control('client_decline', { code });
  }

  /** The host settled a request. If it paired the client, the prompt stays, as this browser must still accept it. */
  closePairing(code: string, clientId: string | undefined): void {
    if (!this.#isPairedOnHost(clientId)) this.#parts.prompts.withdraw(`code ${code}`);
  }

  /** The person accepted a client on the options page, which answers its prompt too. */
  async acceptClient(id: string): Promise<void> {
    await this.#parts.grants.acceptClient(id);
    this.#parts.prompts.settleKey(`client ${id}`, { choice: 'allow', auth: 'confirm_window' });
  }

  async requireClient(call: Call): Promise<void> {
    const { client, id } = call.session;
    const { answer } = await this.#ask(call, this.#clientRequest(client, id));
    if (!isApproval(answer)) {
      throw new GenkanError(
        'CLIENT_NOT_PAIRED',
        `${declined(answer)}, so this browser does not accept this client.`,
        "Ask them to accept it on the extension's options page.",
      );
    }
  }

  async requireSite(call: Call, origin: string, step: PromptStep): Promise<void> {
    const { sites } = this.#parts;
    const { answer } = await this.#ask(call, {
      key: `site ${origin}`,
      owner: call.session.id,
      view: {
        kind: 'site',
        choices: ['allow', 'read', 'always', 'deny', 'stop'],
        ...this.#who(call),
        origin,
        steps: [step],
        permissions: [originPattern(origin)],
      },
      presence: (choice) => (choice === 'always' ? { type: 'site_trust', origin } : undefined),
      apply: (choice) => (choice === 'always' ? undefined : sites.set(origin, choice === 'read' ? 'read' : 'ask')),
    });
    if (!isApproval(answer))
      throw new GenkanError(
        'SITE_NOT_ALLOWED',
        `${declined(answer)}, so ${origin} is not allowed.`,
        'Do not retry unless they ask you to.',
      );
  }

  async confirm(
    call: Call,
    { key, gate, steps, origin, tabId, handover, pickFile }: Question,
  ): Promise<{ prompt: Prompt; answer: Answer }> {
    const { sites, store } = this.#parts;
    const canLift = gate === 'confirm' && sites.levelOf(origin) === 'ask';
    const hasGrace = canLift && tabId !== undefined && store.state.policy.confirmGraceMs > 0;
    const choices = ['allow', hasGrace && 'grace', canLift && 'always', 'deny', 'stop'].filter(Boolean) as Choice[];
    const presence = (choice: Choice): PresenceAct | undefined => {
      if (gate === 'presence') return { type: 'page', tool: call.tool, origin: origin ?? null, payload: digest(key) };
      return choice === 'always' && origin ? { type: 'site_trust', origin } : undefined;
    };
    const asked = await this.#ask(call, {
      key,
      owner: call.session.id,
      view: {
        kind: gate === 'presence' ? 'presence' : 'action',
        choices,
        ...this.#who(call),
        origin,
        steps,
        handover,
        pickFile,
      },
      presence,
      apply: (choice) => {
        if (choice !== 'grace') return;
        const given = this.#grace.get(call.session.id) ?? new Map<string, number>();
        this.#grace.set(call.session.id, given.set(`${tabId} ${origin}`, performance.now()));
      },
    });
    if (!isApproval(asked.answer))
      throw new GenkanError(
        'USER_DENIED',
        `${declined(asked.answer)}, so nothing was done.`,
        'Do not retry unless they ask you to.',
      );
    return asked;
  }

  async askPerson(
    call: Call,
    message: string,
    tab: { id: number; origin: string | undefined } | undefined,
    hooks: Pick<PromptRequest, 'onOpen' | 'onClose'>,
  ): Promise<void> {
    const { answer } = await this.#ask(call, {
      key: JSON.stringify(['ask', call.session.id, tab?.id, message]),
      owner: call.session.id,
      view: {
        kind: 'ask',
        choices: ['allow', 'deny', 'stop'],
        ...this.#who(call),
        origin: tab?.origin,
        steps: [{ tool: call.tool, summary: '', text: message }],
      },
      ...hooks,
    });
    if (!isApproval(answer))
      throw new GenkanError('USER_DENIED', `${declined(answer)}.`, 'Ask them in the conversation what they want.');
  }

  #who({ session }: Call): { client: ClientView; session: string } {
    return { client: session.client, session: session.label };
  }

  #isPairedOnHost(clientId: string | undefined): boolean {
    return this.#parts.link.verified?.offer.clientIds.some((id) => id === clientId) ?? false;
  }

  #clientRequest(client: ClientView, owner: string, code?: string): PromptRequest {
    return {
      key: `client ${client.id}`,
      owner,
      view: { kind: 'client', choices: ['allow', 'deny', 'stop'], client, code, steps: [] },
      presence: () => (code && !this.#isPairedOnHost(client.id) ? { type: 'client_pair', code } : undefined),
      apply: () => this.#parts.grants.acceptClient(client.id),
    };
  }

  async #ask(call: Call, request: PromptRequest): Promise<{ prompt: Prompt; answer: Answer }> {
    call.signal.throwIfAborted();
    const { prompt, leave } = this.#parts.prompts.join(request);
    try {
      return { prompt, answer: await call.waitFor(request.view.kind, prompt.answer) };
    } finally {
      leave();
    }
  }
}
