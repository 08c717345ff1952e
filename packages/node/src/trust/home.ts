import { chmodSync, mkdirSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { GenkanError } from '@genkan/core';

/** Marks a folder such as /tmp, which root owns and must not close to everyone else. */
const STICKY = 0o1000;

/** Expands a leading `~`. Only a shell does that, and a path in a settings file or in quotes meets no shell. */
export function expandTilde(path: string): string {
  return path.replace(/^~(?=$|[/\\])/, homedir);
}

/** Where Genkan keeps its state: `GENKAN_HOME`, or `~/.genkan`. */
export function defaultHome(): string {
  return resolve(expandTilde(process.env.GENKAN_HOME?.trim() || '~/.genkan'));
}

/** The folder of what lasts only while something runs: sockets and pairing codes. */
export function runDirectory(home: string): string {
  return join(home, 'run');
}

/** Creates a folder that only this user can enter, or tightens the one that is there. */
export function ensurePrivateDirectory(path: string): void {
  mkdirSync(path, { recursive: true, mode: 0o700 });
  // Windows has no modes: the folder inherits the access list of the user's profile.
  if (!process.getuid) return;
  const { uid, mode } = statSync(path);
  if (uid !== process.getuid() || mode & STICKY) {
    throw new GenkanError(
      'EXECUTION_FAILED',
      `${path} belongs to another user, or is shared by all.`,
      'Set GENKAN_HOME to a folder of your own.',
    );
  }
  if (mode & 0o077) chmodSync(path, 0o700);
}
