import { resolve } from 'node:path';
import { GenkanError, LIMITS, type Policy, type PolicyRevision } from '@genkan/core';
import { type AuditLog, openAuditLog } from '../audit/log.js';
import { auditChange } from './audit-change.js';
import { type Grant, grantSchema, parseChange, type Restriction, restrictionSchema } from './changes.js';
import { applyGrant, type PolicyGrant, signPolicy, trustSite } from './grant.js';
import { appendHistory, clearHistory, policyAt, readHistory } from './history.js';
import { defaultHome } from './home.js';
import { createHostKey, destroyHostKey, loadSecretKey } from './host-key.js';
import { closePairing } from './pairing.js';
import { type Proof, spendProof } from './proof.js';
import { type HostKey, intact, type KeyStore, keyStoreSchema, type TrustRecord, type TrustState } from './record.js';
import { openRecordFile } from './record-file.js';
import { applyRestriction, withoutKey } from './restrict.js';

/** Grants stop short of the limit, which leaves room for restrictions. */
const GRANT_BYTES = LIMITS.trustRecordBytes - 16 * 1024;

/** Options of {@link openTrustStore}. */
export interface TrustStoreOptions {
  /** The default is {@link defaultHome}. */
  home?: string;
  /** How the audit log names this program, such as `cli`. The default is `sdk`. */
  surface?: string;
}

/** Where a change came from, for the audit log. */
export interface ChangeSource {
  surface?: string;
  browser?: string;
}

/** Who may drive the browser, and what they may do. Every change is atomic, durable and audited. */
export interface TrustStore {
  readonly home: string;
  readonly audit: AuditLog;
  /** The state now. It is cheap enough for every call, and never throws: see `damage`. */
  read(): TrustState;
  /**
   * Calls `listener` whenever any process changes the record, until the returned function is called. It does not keep
   * the process alive.
   */
  watch(listener: (state: TrustState) => void): () => void;
  /** Makes a change that adds no power. */
  restrict(change: Restriction, source?: ChangeSource): Promise<TrustState>;
  /** Makes a change that adds power, and spends the proof that was made for exactly that change. */
  grant(change: Grant, proof: Proof, source?: ChangeSource): Promise<TrustState>;
  /** Mints the first host key. Replacing one is the grant `key_reset`. */
  mintKey(options: { store: KeyStore }): Promise<HostKey>;
  /** The host key, once its secret half has been found in its store. */
  checkKey(): Promise<HostKey>;
  /** The signed policy writes that are still kept, oldest first. */
  history(): PolicyRevision[];
}

/** Opens the trust record. Nothing is created until something changes, and there is nothing to close. */
export function openTrustStore(options: TrustStoreOptions = {}): TrustStore {
  const home = resolve(options.home ?? defaultHome());
  const file = openRecordFile(home);
  const audit = openAuditLog({ home, surface: options.surface });

  /** The change itself is made, so a failure to tidy up after it is reported and not thrown. */
  function warn(kind: string, failure: unknown): void {
    const { code, message } = GenkanError.wrap(failure);
    console.error(`genkan: ${kind}: ${message}`);
    audit.record({ kind, outcome: code, detail: message });
  }

  async function update(change: (record: TrustRecord) => TrustRecord, maxBytes: number, auth = ''): Promise<void> {
    let retired = null as HostKey | null;
    await file.update(change, maxBytes, (next, previous) => {
      if (next.key?.id !== previous.key?.id) retired = previous.key;
      try {
        if (retired) clearHistory(home);
        else if (next.baseline && next.baseline !== previous.baseline) appendHistory(home, next.baseline, auth);
      } catch (error) {
        warn('history_not_written', error);
      }
    });
    if (retired) await destroyHostKey(home, retired).catch((error) => warn('old_key_not_deleted', error));
  }

  async function installKey(store: KeyStore, makeRoom: (record: TrustRecord) => TrustRecord): Promise<HostKey> {
    intact(file.read());
    // A credential store can wait for the person, so it is never asked under the lock, which a kill needs.
    const key = await createHostKey(home, store);
    try {
      await update((record) => ({ ...makeRoom(record), key }), LIMITS.trustRecordBytes);
      return key;
    } catch (error) {
      await destroyHostKey(home, key);
      throw error;
    }
  }

  async function usableKey(): Promise<{ key: HostKey; secretKey: string }> {
    const { key } = intact(file.read());
    if (!key) throw new GenkanError('HOST_NOT_PINNED', 'There is no host key.', 'Run `genkan pair`.');
    return { key, secretKey: await loadSecretKey(home, key) };
  }

  async function writePolicy(change: PolicyGrant, auth: string): Promise<void> {
    const { key, secretKey } = await usableKey();
    function patchFor(record: TrustRecord): Partial<Policy> {
      if (change.type === 'policy_set') return change.patch;
      return change.type === 'site_trust' ? trustSite(record, change.origin) : policyAt(home, change.revision, key);
    }
    await update((record) => signPolicy(record, patchFor(record), key, secretKey), GRANT_BYTES, auth);
  }

  function perform(change: Grant, auth: string): Promise<unknown> {
    switch (change.type) {
      case 'recover':
        return file.recover();
      case 'key_reset':
        return installKey(change.store, withoutKey);
      case 'policy_set':
      case 'site_trust':
      case 'policy_rollback':
        return writePolicy(change, auth);
      case 'client_pair':
        return update((record) => applyGrant(record, change), GRANT_BYTES).then(() =>
          closePairing(home, change.anchor),
        );
      default:
        return update((record) => applyGrant(record, change), GRANT_BYTES);
    }
  }

  async function audited(
    change: Grant | Restriction,
    source: ChangeSource | undefined,
    make: () => Promise<string | undefined>,
  ): Promise<TrustState> {
    const event = auditChange(change, file.read());
    try {
      const auth = await make();
      if (event) audit.record({ ...event, ...source, outcome: 'ok', auth });
      return file.read();
    } catch (thrown) {
      const error = GenkanError.wrap(thrown);
      if (event) audit.record({ ...event, ...source, outcome: error.code, detail: error.message });
      throw error;
    }
  }

  return {
    home,
    audit,
    read: file.read,
    watch: file.watch,
    history: () => readHistory(home),
    checkKey: async () => (await usableKey()).key,

    async restrict(unchecked, source) {
      const change = parseChange(restrictionSchema, unchecked);
      return audited(change, source, async () => {
        await update((record) => applyRestriction(record, change), LIMITS.trustRecordBytes);
        return undefined;
      });
    },

    async grant(unchecked, proof, source) {
      const change = parseChange(grantSchema, unchecked);
      return audited(change, source, async () => {
        const auth = spendProof(home, change, proof);
        await perform(change, auth);
        return auth;
      });
    },

    async mintKey({ store }) {
      const key = await installKey(parseChange(keyStoreSchema, store), (record) => {
        if (!record.key) return record;
        throw new GenkanError(
          'INVALID_ARGUMENT',
          'There is a host key already.',
          'Replace it with `genkan pair --reset`.',
        );
      });
      audit.record({ kind: 'key_mint', outcome: 'ok', detail: `${key.id} in ${key.store}` });
      return key;
    },
  };
}
