import { GenkanError, LIMITS } from '@genkan/core';
import { createNonce } from '@genkan/core/protocol';
import { type IDBPDatabase, openDB } from 'idb';
import { createQueue } from '../tabs/queue.js';
import type { PageScript } from './define.js';
import { type Provenance, revisionOf } from './wrapper.js';

/** One change of a value. With no `value` it is deleted. An `expected` of `null` means that there must be none yet. */
export interface Write {
  key: string;
  value?: string | undefined;
  expected?: string | null | undefined;
}

/** What an entry adds to a wrapper besides its key and value. */
const ENTRY_CHARS = 8;

const sizeOf = (key: string, value: string | undefined): number =>
  value === undefined ? 0 : key.length + value.length + ENTRY_CHARS;

/** What is kept for one script: its provenance, and its values as encoded text. No page can reach this database. */
export class ScriptStore {
  readonly script: PageScript;
  readonly provenance: Provenance;
  readonly #db: IDBPDatabase;
  readonly #values: Map<string, string>;
  readonly #inTurn = createQueue();
  #chars = 0;

  private constructor(script: PageScript, provenance: Provenance, db: IDBPDatabase, rows: [string, string][]) {
    this.script = script;
    this.provenance = provenance;
    this.#db = db;
    this.#values = new Map(rows);
    for (const [key, value] of rows) this.#chars += sizeOf(key, value);
  }

  static async open(script: PageScript): Promise<ScriptStore> {
    const db = await openDB('genkan-page-scripts', 1, {
      upgrade(created) {
        created.createObjectStore('provenance');
        created.createObjectStore('values');
      },
    });
    const revision = await revisionOf(script);
    let provenance: Provenance | undefined = await db.get('provenance', script.name);
    if (provenance?.revision !== revision) {
      provenance = { revision, token: createNonce(), meeting: createNonce() };
      await db.put('provenance', provenance, script.name);
    }
    // The world is part of the key, so that a script which moves to MAIN does not take its secrets along.
    const own = IDBKeyRange.bound([script.world, script.name], [script.world, script.name, []]);
    return new ScriptStore(script, provenance, db, await db.getAll('values', own));
  }

  entries(): [key: string, encoded: string][] {
    return [...this.#values];
  }

  /** Commits writes one at a time. `announce` runs in the same turn, so every document sees them in that order. */
  write({ key, value, expected }: Write, announce: () => void): Promise<void> {
    return this.#inTurn(async () => {
      const current = this.#values.get(key);
      if (expected !== undefined && expected !== (current ?? null)) {
        throw new GenkanError('STALE_REF', 'The value has changed since it was read.', 'Read it again.');
      }
      const chars = this.#chars - sizeOf(key, current) + sizeOf(key, value);
      if (chars > LIMITS.pageScriptStoredChars) {
        const message = `A script can store ${LIMITS.pageScriptStoredChars} characters, and this would make ${chars}.`;
        throw new GenkanError('TOO_LARGE', message, 'Delete some values.');
      }
      const row = [this.script.world, this.script.name, key];
      await (value === undefined ? this.#db.delete('values', row) : this.#db.put('values', [key, value], row));
      if (value === undefined) this.#values.delete(key);
      else this.#values.set(key, value);
      this.#chars = chars;
      announce();
    });
  }
}
