import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

/** Room for the audit log, its rotated copy and the record. */
const DISK_BYTES = 24 * 1024 * 1024;

export interface Disk {
  fill(): void;
  free(): void;
  unmount(): Promise<void>;
}

/** Moves a folder's content onto a small tmpfs at the same path. Gives `undefined` where this user may not mount one. */
export function mountSmallDisk(folder: string): Disk | undefined {
  const [copy, filler] = [`${folder}.copy`, join(folder, 'filler')];
  execFileSync('cp', ['-a', folder, copy]);
  if (spawnSync('mount', ['-t', 'tmpfs', '-o', `size=${DISK_BYTES},mode=700`, 'tmpfs', folder]).status !== 0) return;
  execFileSync('cp', ['-a', `${copy}/.`, folder]);
  // Its stdin ends when this process dies, however it dies.
  const janitor = spawn('sh', ['-c', 'cat; umount --lazy "$0"', folder], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = once(janitor, 'exit');
  return {
    fill() {
      try {
        writeFileSync(filler, Buffer.alloc(DISK_BYTES));
      } catch (error) {
        if ((error as NodeJS.ErrnoException).code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(filler),
    async unmount() {
      janitor.stdin.end();
      await exited;
    },
  };
}
