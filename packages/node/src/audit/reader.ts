import { constants, readSync, watch } from 'node:fs';
import { dirname } from 'node:path';
import { type AuditRecord, GenkanError, LIMITS } from '@genkan/core';
import { z } from 'zod';
import { ensurePrivateDirectory } from '../trust/home.js';
import { isMissing, withPrivateFile } from '../trust/private-file.js';

const text = z.string().optional();
const recordSchema = z.object({
  time: z.string(),
  kind: z.string(),
  surface: z.string(),
  browser: text,
  client: text,
  tool: text,
  origin: text,
  outcome: text,
  auth: text,
  detail: text,
  dropped: z.int().optional(),
});

/** A full disk or an editor can leave a line unended, and the next record then follows it. No string can hold its start. */
const BETWEEN_RECORDS = /\n|(?=\{"time":)/;

/** How far a reader has come: a file, whatever it is called by now, and the end of the last whole line. */
interface Position {
  inode: number;
  offset: number;
}

/** Where the log goes when it is full. */
export function rotatedPath(path: string): string {
  return `${path}.1`;
}

function parseLine(line: string): AuditRecord | undefined {
  try {
    return recordSchema.parse(JSON.parse(line));
  } catch {
    // Half a record, which its writer has counted as dropped.
    return undefined;
  }
}

function lastRecords(lines: string[], limit: number): AuditRecord[] {
  const records: AuditRecord[] = [];
  for (const line of lines.toReversed()) {
    if (records.length >= limit) break;
    const record = line && parseLine(line);
    if (record) records.push(record);
  }
  return records.reverse();
}

/** The whole lines of a file: those after `from` if it is the same file, and otherwise all. */
function readLines(path: string, from?: Position): { lines: string[]; unended?: string; position?: Position } {
  try {
    return withPrivateFile(path, constants.O_RDONLY, (fd, { ino, size }) => {
      const resumed = from?.inode === ino && from.offset <= size ? from.offset : 0;
      const start = Math.max(resumed, size - 2 * LIMITS.auditFileBytes);
      const bytes = Buffer.alloc(size - start);
      readSync(fd, bytes, { position: start });
      const whole = Math.max(bytes.lastIndexOf('\n'), bytes.lastIndexOf('\r')) + 1;
      return {
        lines: bytes.toString('utf8', 0, whole).split(BETWEEN_RECORDS),
        unended: bytes.toString('utf8', whole),
        position: { inode: ino, offset: start + whole },
      };
    });
  } catch (error) {
    if (isMissing(error)) return { lines: [] };
    const message = `${path} cannot be read: ${GenkanError.wrap(error).message}`;
    throw new GenkanError('EXECUTION_FAILED', message, 'Move it away, and a new log will begin.', { cause: error });
  }
}

function withOlder(path: string, lines: string[], limit: number): AuditRecord[] {
  const newer = lastRecords(lines, limit);
  if (newer.length >= limit) return newer;
  return lastRecords(readLines(rotatedPath(path)).lines, limit - newer.length).concat(newer);
}

/** The last records of the log and of its rotated file, oldest first. */
export function readRecords(path: string, limit: number): AuditRecord[] {
  const { lines, unended = '' } = readLines(path);
  return withOlder(path, [...lines, unended], limit);
}

/** Reports the last `backlog` records and then each new one, across rotations. */
export function followRecords(path: string, listener: (record: AuditRecord) => void, backlog: number): () => void {
  ensurePrivateDirectory(dirname(path));
  const first = readLines(path);
  let position = first.position;
  for (const record of withOlder(path, first.lines, backlog)) listener(record);

  // A writer that opened the log just before it was rotated still appends to the old file, so that is followed too.
  let older: Position | undefined;
  function newLines(): string[] {
    try {
      const current = readLines(path, position);
      if (position && position.inode !== current.position?.inode) older = position;
      position = current.position;
      const rotated = older && readLines(rotatedPath(path), older);
      older = rotated?.position?.inode === older?.inode ? rotated?.position : undefined;
      return older && rotated ? rotated.lines.concat(current.lines) : current.lines;
    } catch {
      // A log that cannot be read cannot be written either, and its writers will say what they lost.
      return [];
    }
  }
  function look(): void {
    for (const record of lastRecords(newLines(), Number.POSITIVE_INFINITY)) listener(record);
  }

  // Windows reports a deleted folder as an error.
  const watcher = watch(dirname(path), look).on('error', look);
  look();
  return () => watcher.close();
}
