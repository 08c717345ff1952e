import { readdirSync, readFileSync, readlinkSync } from 'node:fs';

/** A process may end while it is being looked at. */
function unlessGone<Value>(look: () => Value): Value | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

/** The process group of a live process. A zombie has none. */
export function groupOf(pid: number): number | undefined {
  const [state, , group] =
    unlessGone(() => readFileSync(`/proc/${pid}/stat`, 'utf8').split(') ').at(-1)?.split(' ')) ?? [];
  return state && state !== 'Z' ? Number(group) : undefined;
}

/** The live processes of some groups. A browser leads a group of its own. */
export function membersOf(...groups: number[]): number[] {
  return readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > 0 && groups.includes(groupOf(pid) ?? -1));
}

export const commandOf = (pid: number): string => unlessGone(() => readFileSync(`/proc/${pid}/cmdline`, 'utf8')) ?? '';

/** What each open descriptor of a process leads to, such as `socket:[12]` or a path. */
export function descriptorsOf(pid: number): string[] {
  const descriptors = unlessGone(() => readdirSync(`/proc/${pid}/fd`)) ?? [];
  return descriptors.flatMap((fd) => unlessGone(() => readlinkSync(`/proc/${pid}/fd/${fd}`)) ?? []);
}

export const kill = (pid: number): void => void unlessGone(() => process.kill(pid, 'SIGKILL'));
