import { constants, fsyncSync, linkSync, lstatSync, readFileSync, renameSync, watch, writeSync } from 'node:fs';
import { join } from 'node:path';
import { GenkanError, LIMITS } from '@genkan/core';
import { ensurePrivateDirectory } from './home.js';
import { openFileLock } from './lock.js';
import { readPrivateFile, withPrivateFile, writePrivateFile } from './private-file.js';
import { damagedState, emptyRecord, parseRecord, stateOf, type TrustRecord, type TrustState } from './record.js';

const NAME = 'trust.json';
/** Two writes this close together can leave the same inode, size and times. The coarsest file systems tick in 2 s. */
const CLOCK_TICK_MS = 2000;

/** `trust.json` on disk. It decides nothing about who may change it. */
export interface RecordFile {
  read(): TrustState;
  watch(listener: (state: TrustState) => void): () => void;
  /**
   * Replaces the record under the lock, and then, still under it, calls `written`. A result over `maxBytes` is refused,
   * unless it is no larger than the record before.
   */
  update(
    change: (record: TrustRecord) => TrustRecord,
    maxBytes: number,
    written?: (next: TrustRecord, previous: TrustRecord) => void,
  ): Promise<void>;
  /** Sets a damaged record aside, and gives its new path. */
  recover(): Promise<string>;
}

const serialise = (record: TrustRecord): string => `${JSON.stringify(record)}\n`;

/** Sets the latch without needing a free block: `true` and a space take the place of `false`. */
function killInPlace(path: string): void {
  withPrivateFile(path, constants.O_RDWR, (fd) => {
    const latch = /"killed"\s*:\s*(?=false)/.exec(readFileSync(fd, 'latin1'));
    if (!latch) throw new Error('it has no latch');
    writeSync(fd, 'true ', latch.index + latch[0].length);
    fsyncSync(fd);
  });
}

/** Opens the record of one home. */
export function openRecordFile(home: string): RecordFile {
  const path = join(home, NAME);
  const withLock = openFileLock(join(home, 'trust.lock'));
  let loaded: { text: string | undefined; record: TrustRecord; state: TrustState } | undefined;
  let damaged: TrustState | undefined;
  let settledStamp: string | undefined;

  function damage(cause: unknown): GenkanError {
    if (cause instanceof GenkanError) return cause;
    return new GenkanError(
      'BRIDGE_KILLED',
      `${path} cannot be read, which counts as the kill switch being on (${GenkanError.wrap(cause).message}).`,
      'Restore it from a backup, or run `genkan doctor --fix` to set it aside and start again.',
      { cause },
    );
  }

  function load(): { record: TrustRecord; state: TrustState } {
    try {
      const text = readPrivateFile(path, LIMITS.trustRecordBytes);
      if (!loaded || loaded.text !== text) {
        const record = text === undefined ? emptyRecord() : parseRecord(text);
        loaded = { text, record, state: stateOf(record) };
      }
      damaged = undefined;
      return loaded;
    } catch (error) {
      settledStamp = undefined;
      throw damage(error);
    }
  }

  function read(): TrustState {
    try {
      const stats = lstatSync(path, { throwIfNoEntry: false });
      const stamp = stats && `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
      if (loaded && stamp && stamp === settledStamp) return loaded.state;
      settledStamp = stats && Date.now() - stats.ctimeMs > CLOCK_TICK_MS ? stamp : undefined;
      return load().state;
    } catch (error) {
      // A watcher compares states by identity. It must see a change that another reader saw, even one that was undone.
      const found = damage(error);
      loaded = undefined;
      if (damaged?.damage?.message !== found.message) damaged = damagedState(found);
      return damaged;
    }
  }

  function write(text: string): void {
    try {
      writePrivateFile(path, text, `${path}.tmp`);
    } catch (cause) {
      const message = `${path} could not be written: ${GenkanError.wrap(cause).message}`;
      throw new GenkanError('EXECUTION_FAILED', message, 'Check that its disk is writable and has room.', { cause });
    }
  }

  return {
    read,

    watch(listener) {
      ensurePrivateDirectory(home);
      const watcher = watch(home, { persistent: false });
      let last = read();
      const look = (): void => {
        const state = read();
        if (state === last) return;
        last = state;
        listener(state);
      };
      watcher.on('change', (_, name) => {
        if (!name || name === NAME) look();
      });
      // Windows reports a deleted folder this way.
      watcher.on('error', look);
      return () => watcher.close();
    },

    update: (change, maxBytes, written) =>
      withLock(() => {
        const { record } = load();
        const next = change(record);
        const [before, after] = [serialise(record), serialise(next)];
        if (after === before) return;
        if (Buffer.byteLength(after) > Math.max(maxBytes, Buffer.byteLength(before))) {
          const hint = 'Remove clients, passkeys or sites that are not in use. Nothing was changed.';
          throw new GenkanError('TOO_LARGE', `The trust record would pass its limit of ${maxBytes} bytes.`, hint);
        }
        try {
          write(after);
        } catch (error) {
          // A full disk must not keep the person from stopping.
          if (!loaded?.text || after !== serialise({ ...record, killed: true })) throw error;
          killInPlace(path);
        }
        written?.(next, record);
      }),

    recover: () =>
      withLock(() => {
        const { damage } = read();
        if (!damage) throw new GenkanError('INVALID_ARGUMENT', `${path} is not damaged.`, 'Nothing was changed.');
        if (damage.code === 'PROTOCOL_MISMATCH') throw damage;
        const kept = `${path}.damaged-${Date.now()}`;
        // A missing record would not count as killed, so where a link will do, the name is never vacant.
        const stats = lstatSync(path);
        const keep = stats.isFile() && stats.uid === (process.getuid?.() ?? stats.uid) ? linkSync : renameSync;
        keep(path, kept);
        write(serialise({ ...emptyRecord(), killed: true }));
        return kept;
      }),
  };
}
