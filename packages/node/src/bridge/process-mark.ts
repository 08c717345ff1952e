import { processStat } from '../attest/ancestor.js';

/**
 * Tells a live process from a zombie, and from a later one with its id, as after a reboot. Only Linux gives a start time
 * cheaply, so elsewhere all live processes have one mark.
 * @returns `undefined` if there is no such process.
 */
export function markOf(pid: number): string | undefined {
  try {
    if (process.platform !== 'linux') return String(process.kill(pid, 0));
    const { started, isZombie } = processStat(pid);
    return isZombie ? undefined : started;
  } catch (error) {
    // Another user's process is none of Genkan's.
    if (/^(ENOENT|ESRCH|EPERM|EACCES)$/.test((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

/** Whether the process that wrote a file in `GENKAN_HOME/run`, with its id and mark, is still there. */
export const isRunning = ({ pid, mark }: { pid: number; mark: string }): boolean => markOf(pid) === mark;
