import { type AuditRecord, LIMITS } from '@genkan/core';
import { type IDBPDatabase, openDB } from 'idb';
import { readState, type TrustState } from './state.js';

/** The trust state and the audit ring, in IndexedDB, which content scripts cannot reach. The worker is the only writer. */
export class StateStore {
  readonly #db: IDBPDatabase;
  readonly #onChange: (previous: TrustState) => Promise<void>;
  #state: TrustState;
  #fault: string | undefined;

  private constructor(db: IDBPDatabase, state: TrustState, onChange: (previous: TrustState) => Promise<void>) {
    this.#db = db;
    this.#state = state;
    this.#onChange = onChange;
  }

  static async open(onChange: (previous: TrustState) => Promise<void>): Promise<StateStore> {
    const db = await openDB('genkan', 1, {
      upgrade(created) {
        created.createObjectStore('trust');
        created.createObjectStore('ring', { autoIncrement: true });
      },
    });
    const stored: unknown = await db.get('trust', 'state');
    const { state, found } = readState(stored);
    const store = new StateStore(db, state, onChange);
    if (found === 'newer')
      store.#fault = 'A newer version of this extension saved its state here. Update the extension.';
    if (found === 'damaged') await db.put('trust', stored, 'damaged');
    if (found !== 'current') await store.#save();
    return store;
  }

  get state(): TrustState {
    return this.#state;
  }

  /** Why nothing can be served: a decision that cannot be saved would be forgotten by the next worker. */
  get fault(): string | undefined {
    return this.#fault;
  }

  /** Takes effect at once. Resolves when the change is on disk and everything has reacted to it. */
  async update(change: Partial<TrustState>): Promise<void> {
    const previous = this.#state;
    this.#state = { ...previous, ...change };
    const changed = JSON.stringify(previous) !== JSON.stringify(this.#state);
    await Promise.all([changed && this.#save(), this.#onChange(previous)]);
  }

  async #save(): Promise<void> {
    if (this.#fault) return;
    try {
      const transaction = this.#db.transaction('trust', 'readwrite', { durability: 'strict' });
      await Promise.all([transaction.store.put(this.#state, 'state'), transaction.done]);
    } catch (error) {
      this.#fault = `The extension cannot save its state (${String(error)}). Free some disk space and restart the browser.`;
      await this.#onChange(this.#state);
    }
  }

  /** Adds to the audit ring. Like the host's log, it never gates a decision. */
  note(event: Omit<AuditRecord, 'time' | 'surface'>): void {
    const append = async (): Promise<void> => {
      const { store, done } = this.#db.transaction('ring', 'readwrite');
      const trim = async (): Promise<void> => {
        const key = Number(await store.add({ time: new Date().toISOString(), surface: 'extension', ...event }));
        await store.delete(IDBKeyRange.upperBound(key - LIMITS.auditRingEntries));
      };
      await Promise.all([trim(), done]);
    };
    append().catch((error: unknown) => console.error('Genkan lost an audit record', error));
  }

  ring(): Promise<AuditRecord[]> {
    return this.#db.getAll('ring');
  }
}
