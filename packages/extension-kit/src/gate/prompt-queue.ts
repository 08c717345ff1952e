import { GenkanError, LIMITS, type Policy } from '@genkan/core';
import type { PresenceAct } from '@genkan/core/protocol';
import type { Choice, PromptView } from './screens.js';

/** How a prompt ended. Only a choice in its own window is anything but a denial. */
export interface Answer {
  choice: Choice | 'expired' | 'closed';
  /** The authorisation path, for the audit log. */
  auth?: string;
  file?: File;
}

export const isApproval = ({ choice }: Answer): boolean => ['allow', 'read', 'grace', 'always'].includes(choice);

export interface PromptRequest {
  /** Requests with the same key join one prompt. */
  key: string;
  /** Who waits for it: a session, a pairing code, or the host. It closes when all its owners have gone. */
  owner: string;
  view: Omit<PromptView, 'id' | 'expiresAt' | 'graceMs' | 'permissions'> & { permissions?: string[] };
  /** The presence that a choice needs, if any. */
  presence?(choice: Choice): PresenceAct | undefined;
  /** Puts an approval into effect. If it throws, the prompt stays open. */
  apply?(choice: Choice): Promise<void> | void;
  onOpen?(): Promise<void>;
  onClose?(): Promise<void>;
}

/** A question to the person, shared by every caller that asked it. */
export interface Prompt {
  readonly id: string;
  readonly request: PromptRequest;
  readonly answer: Promise<Answer>;
  /** The one run that an approval allows. Callers that joined the prompt share its outcome. */
  run?: Promise<unknown>;
}

interface Entry extends Prompt {
  readonly lane: string;
  readonly owners: Set<string>;
  readonly resolve: (answer: Answer) => void;
  state: 'queued' | 'shown' | 'answered';
  waiters: number;
  expiresAt: number;
  timer?: ReturnType<typeof setTimeout>;
}

const clientOf = ({ request }: Prompt): string | undefined => request.view.client?.id;

/** Where prompts appear. */
export interface PromptDisplay {
  show(prompt: Prompt): Promise<void>;
  hide(prompt: Prompt, answer: Answer): void;
}

/**
 * The open questions. Each owner has a bounded lane for each kind, with one window at a time, so that no agent can flood
 * the person or starve another. An answer that nobody was waiting for is kept, once, for the call's retry.
 */
export class PromptQueue {
  readonly #entries = new Map<string, Entry>();
  readonly #display: PromptDisplay;
  readonly #policy: () => Policy;

  constructor(display: PromptDisplay, policy: () => Policy) {
    this.#display = display;
    this.#policy = policy;
  }

  get isEmpty(): boolean {
    return this.#entries.size === 0;
  }

  views(): PromptView[] {
    const graceMs = this.#policy().confirmGraceMs;
    return [...this.#entries.values()]
      .filter(({ state }) => state === 'shown')
      .map(({ id, expiresAt, request }) => ({ permissions: [], ...request.view, id, expiresAt, graceMs }));
  }

  /** The prompt that is on screen with this id. */
  shown(id: string): Prompt | undefined {
    return [...this.#entries.values()].find((entry) => entry.id === id && entry.state === 'shown');
  }

  /** Asks, or joins the same question. Call `leave` once, on ceasing to wait for any reason. */
  join(request: PromptRequest): { prompt: Prompt; leave(): void } {
    const entry = this.#entries.get(request.key) ?? this.#create(request);
    entry.owners.add(request.owner);
    entry.waiters++;
    if (entry.state === 'answered') this.#remove(entry);
    else this.#advance();
    return { prompt: entry, leave: () => void entry.waiters-- };
  }

  /** Ends a prompt. Only the first answer counts. */
  settle(prompt: Prompt, answer: Answer): void {
    const entry = this.#entries.get(prompt.request.key);
    if (entry !== prompt || entry.state === 'answered') return;
    const wasShown = entry.state === 'shown';
    entry.state = 'answered';
    clearTimeout(entry.timer);
    // An approved site or client needs no keeping: the retry finds it in the state, and later it may be withdrawn.
    const livesInState = isApproval(answer) && ['site', 'client', 'policy'].includes(entry.request.view.kind);
    if (entry.waiters > 0 || livesInState || answer.choice === 'expired') this.#remove(entry);
    else entry.timer = setTimeout(() => this.#remove(entry), LIMITS.approvalKeepMs);
    if (wasShown) this.#display.hide(entry, answer);
    const finish = (): void => entry.resolve(answer);
    if (wasShown && entry.request.onClose) entry.request.onClose().then(finish, finish);
    else finish();
    this.#advance();
  }

  /** Ends the question with this key, if it is open: the person has answered it somewhere else. */
  settleKey(key: string, answer: Answer): void {
    const entry = this.#entries.get(key);
    if (entry) this.settle(entry, answer);
  }

  /** Forgets a kept answer that its call no longer needs, so that it cannot serve a later one. */
  forgetAnswer(key: string): void {
    const entry = this.#entries.get(key);
    if (entry?.state === 'answered') this.#remove(entry);
  }

  /** Closes what only this owner waits for, and with no owner given, everything. */
  withdraw(owner?: string): void {
    // Last first, so that closing one does not show the next.
    for (const entry of [...this.#entries.values()].reverse()) {
      if (owner !== undefined && !(entry.owners.delete(owner) && entry.owners.size === 0)) continue;
      this.settle(entry, { choice: 'closed' });
      this.#remove(entry);
    }
  }

  #create(request: PromptRequest): Entry {
    const lane = `${request.owner} ${request.view.kind}`;
    const waiting = [...this.#entries.values()].filter((entry) => entry.lane === lane && entry.state !== 'answered');
    if (waiting.length >= LIMITS.promptQueue) {
      throw new GenkanError(
        'RATE_LIMITED',
        `${LIMITS.promptQueue} prompts of this session are waiting for the person.`,
        'Wait for their answers before you ask for more.',
      );
    }
    const { promise: answer, resolve } = Promise.withResolvers<Answer>();
    const entry: Entry = {
      id: crypto.randomUUID(),
      request,
      answer,
      resolve,
      lane,
      owners: new Set(),
      state: 'queued',
      waiters: 0,
      expiresAt: 0,
    };
    this.#entries.set(request.key, entry);
    return entry;
  }

  /** Shows each prompt whose turn has come. A client can open many sessions, so its windows are counted too. */
  #advance(): void {
    const shown = [...this.#entries.values()].filter(({ state }) => state === 'shown');
    for (const next of this.#entries.values()) {
      if (next.state !== 'queued' || shown.some(({ lane }) => lane === next.lane)) continue;
      if (shown.filter((entry) => clientOf(entry) === clientOf(next)).length >= LIMITS.promptWindows) continue;
      shown.push(next);
      this.#show(next);
    }
  }

  #show(next: Entry): void {
    const { confirmTimeoutMs } = this.#policy();
    next.state = 'shown';
    next.expiresAt = Date.now() + confirmTimeoutMs;
    next.timer = setTimeout(() => this.settle(next, { choice: 'expired' }), confirmTimeoutMs);
    Promise.all([next.request.onOpen?.(), this.#display.show(next)]).catch(() =>
      this.settle(next, { choice: 'closed' }),
    );
  }

  #remove(entry: Entry): void {
    clearTimeout(entry.timer);
    if (this.#entries.get(entry.request.key) === entry) this.#entries.delete(entry.request.key);
  }
}
