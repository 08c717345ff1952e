import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, realpath, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

const REMOVAL = { recursive: true, force: true, maxRetries: 10 };

// Its stdin ends when this process dies, however it dies. The browser then needs a moment to finish writing.
const JANITOR = `
  const sweep = () => require('node:fs').rmSync(process.argv[1], ${JSON.stringify(REMOVAL)});
  process.stdin.resume().on('end', () => [1000, 5000].forEach((ms) => setTimeout(sweep, ms)));`;

export interface Scratch {
  path: string;
  remove(): Promise<void>;
}

/** A private temporary folder that is removed even if this process is killed. */
export async function createScratch(): Promise<Scratch> {
  const path = await realpath(await mkdtemp(join(tmpdir(), 'genkan-')));
  const janitor = spawn(process.execPath, ['-e', JANITOR, path], {
    detached: true,
    env: {},
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const exited = once(janitor, 'exit');
  return {
    path,
    async remove() {
      janitor.kill('SIGKILL');
      await Promise.all([exited, rm(path, REMOVAL)]);
    },
  };
}
