import { constants, renameSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { type AuditRecord, GenkanError, LIMITS } from '@genkan/core';
import { printable } from '../printable.js';
import { ensurePrivateDirectory } from '../trust/home.js';
import { openFileLock } from '../trust/lock.js';
import { withPrivateFile } from '../trust/private-file.js';
import { followRecords, readRecords, rotatedPath } from './reader.js';

const APPEND = constants.O_WRONLY | constants.O_APPEND | constants.O_CREAT;

/** A decision that has been made. The log adds the time, and its own surface unless the event names one. */
export type AuditEvent = Omit<AuditRecord, 'time' | 'surface' | 'dropped'> & { surface?: string };

/** The log of decisions. Any number of processes can write to it at once. */
export interface AuditLog {
  /** Appends a record. It never throws: a record that cannot be written is counted in `dropped`. */
  record(event: AuditEvent): void;
  /** How many records this writer has lost. The next record that it writes says so too. */
  readonly dropped: number;
  /** The last `limit` records, oldest first. */
  read(limit?: number): AuditRecord[];
  /** Reports the last `backlog` records, then each new one, until the returned function is called. */
  follow(listener: (record: AuditRecord) => void, backlog?: number): () => void;
}

function serialise(record: AuditRecord): string {
  return JSON.stringify(record, (_, value) =>
    typeof value === 'string' ? value.slice(0, LIMITS.auditFieldChars) : value,
  );
}

/** Opens `audit.log` for one writer, such as `cli`. Nothing is held open, so there is nothing to close. */
export function openAuditLog({ home, surface = 'sdk' }: { home: string; surface?: string }): AuditLog {
  // Only on request: stderr often ends up in a log that others can read, and a reader that stalls would stall decisions.
  const echo = /^(?:1|on|true|yes)$/i.test(process.env.GENKAN_AUDIT_STDERR?.trim() ?? '');
  const path = join(home, 'audit.log');
  const withLock = openFileLock(join(home, 'audit.lock'));
  let rotating = false;
  let homePrepared = false;
  let dropped = 0;
  let unreported = 0;

  function append(line: string): number {
    // Only once: a writer that outlives an uninstall must not bring the home back.
    if (!homePrepared) ensurePrivateDirectory(home);
    homePrepared = true;
    // One write with O_APPEND cannot interleave with another writer's.
    return withPrivateFile(path, APPEND, (fd, { size }) => {
      const written = writeSync(fd, line);
      if (written < Buffer.byteLength(line)) throw new Error('the disk is full');
      return size + written;
    });
  }

  async function rotate(): Promise<void> {
    rotating = true;
    try {
      await withLock(() => {
        // Another writer may have rotated it since this one looked.
        if (statSync(path).size >= LIMITS.auditFileBytes) renameSync(path, rotatedPath(path));
      });
    } catch {
      // The record is written, and the next one tries again.
    }
    rotating = false;
  }

  return {
    get dropped() {
      return dropped;
    },
    record(event) {
      try {
        const time = new Date().toISOString();
        const json = serialise({ time, ...event, surface: event.surface ?? surface, dropped: unreported || undefined });
        if (echo) console.error(printable(json));
        if (append(`${json}\n`) >= LIMITS.auditFileBytes && !rotating) void rotate();
        unreported = 0;
      } catch (error) {
        if (!unreported) console.error(`genkan: dropping records for ${path}: ${GenkanError.wrap(error).message}`);
        dropped += 1;
        unreported += 1;
      }
    },
    read: (limit = Number.POSITIVE_INFINITY) => readRecords(path, limit),
    follow: (listener, backlog = 0) => followRecords(path, listener, backlog),
  };
}
