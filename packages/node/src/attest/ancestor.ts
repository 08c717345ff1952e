import { readFileSync, readlinkSync } from 'node:fs';

/** A Linux process. The start time tells it from a later one with the same pid. */
export interface Ancestor {
  pid: number;
  started: string;
}

/** Reads `/proc/<pid>/stat`, whose second field is a name that may hold spaces and brackets. */
export function processStat(pid: number): { parent: number; started: string; isZombie: boolean } {
  const text = readFileSync(`/proc/${pid}/stat`, 'utf8');
  const fields = text.slice(text.lastIndexOf(')') + 2).split(' ');
  return { parent: Number(fields[1]), started: fields[19] ?? '', isZombie: fields[0] === 'Z' };
}

/**
 * On Linux, the first ancestor that does not share this process's stdin. It is cheap enough to call at start-up, before
 * a wrapper can exit and leave this process to another parent.
 */
export function findAncestor(): Ancestor | undefined {
  if (process.platform !== 'linux') return undefined;
  try {
    const stdin = readlinkSync('/proc/self/fd/0');
    for (let pid = process.ppid; pid > 0;) {
      const { parent, started } = processStat(pid);
      if (stdinOf(pid) !== stdin) return { pid, started };
      pid = parent;
    }
  } catch {
    // An ancestor that cannot be read is never skipped, so there is no answer.
  }
  return undefined;
}

function stdinOf(pid: number): string | undefined {
  try {
    return readlinkSync(`/proc/${pid}/fd/0`);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}
