import { type GenkanError, LIMITS } from '@genkan/core';
import { refusals } from '@genkan/core/protocol';
import type { Session } from '../kit.js';
import type { Call } from './call.js';
import type { SessionView } from './screens.js';

const STORAGE_KEY = 'genkan.sessions';

/** The open sessions and their calls in flight. */
export class Sessions {
  readonly #open = new Map<string, { session: Session; last?: Call }>();
  readonly #calls = new Map<number, Call>();
  /** Sessions whose host or worker has gone. They keep their tabs while their broker may still come back. */
  readonly #orphans = new Set<string>();
  readonly #onClosed: (sessionId: string) => Promise<void>;
  #expiry: ReturnType<typeof setTimeout> | undefined;

  constructor(onClosed: (sessionId: string) => Promise<void>) {
    this.#onClosed = onClosed;
  }

  /** Takes over the sessions of an earlier worker. */
  async restore(): Promise<void> {
    const stored = await chrome.storage.session.get<Record<string, string[] | undefined>>(STORAGE_KEY);
    this.#orphan(stored[STORAGE_KEY] ?? []);
  }

  get(id: string): Session | undefined {
    return this.#open.get(id)?.session;
  }

  open(session: Session): void {
    this.#orphans.delete(session.id);
    this.#open.set(session.id, { session });
    this.#remember();
  }

  async close(id: string, reason: GenkanError = refusals.cancelled()): Promise<void> {
    for (const call of this.#calls.values()) if (call.session.id === id) call.abort(reason);
    this.#open.delete(id);
    this.#orphans.delete(id);
    this.#remember();
    await this.#onClosed(id);
  }

  /** Closes the sessions of every client but those named. */
  async closeAllBut(clientIds: readonly string[], reason: GenkanError): Promise<void> {
    const ids = [...this.#open.keys(), ...this.#orphans].filter(
      (id) => !clientIds.some((client) => id.startsWith(client)),
    );
    await Promise.all(ids.map((id) => this.close(id, reason)));
  }

  /** Ends all that the sessions hold but leaves them open, as their brokers may still be attached. */
  async reset(reason: GenkanError): Promise<void> {
    for (const call of this.#calls.values()) call.abort(reason);
    await Promise.all([...this.#open.keys(), ...this.#orphans].map((id) => this.#onClosed(id)));
  }

  /** The host has gone, and every call with it. */
  disconnect(): void {
    for (const call of this.#calls.values()) call.abort(refusals.connectionLost());
    this.#calls.clear();
    this.#orphan([...this.#open.keys()]);
    this.#open.clear();
  }

  begin(call: Call): void {
    this.#calls.set(call.id, call);
    const entry = this.#open.get(call.session.id);
    if (entry) entry.last = call;
  }

  /** Whether the host that sent this call is still there to hear of it. */
  isInFlight(call: Call): boolean {
    return this.#calls.get(call.id) === call;
  }

  end(call: Call): void {
    if (this.isInFlight(call)) this.#calls.delete(call.id);
  }

  cancel(id: number): void {
    this.#calls.get(id)?.abort(refusals.cancelled());
  }

  views(tabsOf: (sessionId: string) => number[]): SessionView[] {
    return [...this.#open.values()].map(({ session, last }) => ({
      ...session,
      tabs: tabsOf(session.id),
      activity: last && {
        tool: last.tool,
        origin: last.trail.origin,
        running: this.isInFlight(last),
        waiting: last.isWaiting,
      },
    }));
  }

  #orphan(ids: string[]): void {
    if (ids.length === 0) return;
    for (const id of ids) this.#orphans.add(id);
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => {
      for (const id of this.#orphans) void this.close(id);
    }, LIMITS.sessionResumeMs);
  }

  #remember(): void {
    void chrome.storage.session.set({ [STORAGE_KEY]: [...this.#open.keys(), ...this.#orphans] });
  }
}
