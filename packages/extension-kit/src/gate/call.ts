import { type GenkanError, LIMITS } from '@genkan/core';
import { refusals } from '@genkan/core/protocol';
import type { Session } from '../kit.js';
import type { PromptKind } from './screens.js';

/** One call in flight: its cancellation, its deadline, and its waits for the person. */
export class Call {
  /** The host's number for it, which the calls that it makes share. */
  readonly id: number;
  readonly session: Session;
  readonly tool: string;
  /** For the audit log. */
  readonly trail: { origin?: string; auth?: string } = {};
  /** Approvals that the call which made this one got ahead of time, by request key. Each is used once. */
  readonly ahead: Map<string, string[]>;
  readonly depth: number;
  readonly #controller = new AbortController();
  readonly #aborted = Promise.withResolvers<never>();
  readonly #onWaiting: (kind: PromptKind | null) => void;
  #waits = 0;
  #timeoutMs = 0;
  #leftMs = 0;
  #since = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(id: number, session: Session, tool: string, onWaiting: (kind: PromptKind | null) => void, parent?: Call) {
    this.id = id;
    this.session = session;
    this.tool = tool;
    this.#onWaiting = onWaiting;
    // A script holds none, so what one of its batches leaves unused cannot serve its later calls.
    this.ahead = parent?.ahead.size ? parent.ahead : new Map();
    this.depth = parent ? parent.depth + 1 : 0;
    this.#aborted.promise.catch(() => undefined);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get isWaiting(): boolean {
    return this.#waits > 0;
  }

  abort(reason: GenkanError): void {
    clearTimeout(this.#timer);
    this.#aborted.reject(reason);
    this.#controller.abort(reason);
  }

  /** Settles as `work` does, or sooner if the call is aborted. */
  race<T>(work: Promise<T>): Promise<T> {
    return Promise.race([this.#aborted.promise, work]);
  }

  /** Does the call's work under its deadline. */
  async within<T>(timeoutMs: number, work: () => Promise<T>): Promise<T> {
    this.#timeoutMs = timeoutMs;
    this.#leftMs = timeoutMs;
    this.#startClock();
    try {
      return await this.race(work());
    } finally {
      this.#leftMs = Number.POSITIVE_INFINITY;
      clearTimeout(this.#timer);
    }
  }

  /** Waits for the person with the deadline stopped, and gives up with `APPROVAL_PENDING` before a client would. */
  async waitFor<T>(kind: PromptKind, answer: Promise<T>): Promise<T> {
    const pending = Promise.withResolvers<never>();
    const patience = setTimeout(() => pending.reject(refusals.pending()), LIMITS.approvalWaitMs);
    this.#setWaiting(kind);
    try {
      return await this.race(Promise.race([answer, pending.promise]));
    } finally {
      clearTimeout(patience);
      this.#setWaiting(null);
    }
  }

  /** Runs a call that this one makes. It ends with this one, and its waits stop this one's deadline too. */
  async nested<T>(tool: string, signal: AbortSignal | undefined, work: (child: Call) => Promise<T>): Promise<T> {
    const signals = signal ? [this.signal, signal] : [this.signal];
    const child = new Call(this.id, this.session, tool, (kind) => this.#setWaiting(kind), this);
    const abort = (): void => child.abort(this.signal.aborted ? this.signal.reason : refusals.cancelled());
    if (signals.some(({ aborted }) => aborted)) abort();
    for (const each of signals) each.addEventListener('abort', abort);
    try {
      return await work(child);
    } finally {
      for (const each of signals) each.removeEventListener('abort', abort);
    }
  }

  #setWaiting(kind: PromptKind | null): void {
    this.#waits += kind ? 1 : -1;
    if (this.#waits !== (kind ? 1 : 0)) return;
    if (kind) {
      clearTimeout(this.#timer);
      this.#leftMs -= Date.now() - this.#since;
    } else this.#startClock();
    this.#onWaiting(kind);
  }

  #startClock(): void {
    if (this.signal.aborted || !Number.isFinite(this.#leftMs)) return;
    this.#since = Date.now();
    this.#timer = setTimeout(() => this.abort(refusals.timeout(this.tool, this.#timeoutMs)), this.#leftMs);
  }
}
