import { type SpawnOptions, spawn } from 'node:child_process';
import { once } from 'node:events';
import { stripVTControlCharacters } from 'node:util';

// Node has no pseudo-terminal of its own, and `script` takes different arguments on each system.
const PTY = `
import os, pty, sys
size = ['sh', '-c', 'stty cols 200 rows 50; exec "$@"', 'sh']
sys.exit(os.waitstatus_to_exitcode(pty.spawn(size + sys.argv[1:])))`;

export interface Terminal {
  /** All that has been printed, without colours. */
  output(): string;
  /** Waits for something to be printed after the previous match. */
  waitFor(expected: string | RegExp): Promise<string>;
  /** Types. Enter is `\r`. */
  write(keys: string): void;
  /** The exit code. */
  exited: Promise<number | null>;
  kill(): void;
}

/** Runs a program on a real terminal. `env` is its whole environment. */
export function runInPty(
  command: string,
  args: string[],
  options: Pick<SpawnOptions, 'env' | 'cwd' | 'uid' | 'gid'> = {},
): Terminal {
  const child = spawn('/usr/bin/python3', ['-c', PTY, command, ...args], {
    ...options,
    env: { TERM: 'xterm', ...(options.env ?? process.env) },
    stdio: 'pipe',
  });
  let printed = '';
  let consumed = 0;
  let ended = false;
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text) => {
      printed += text;
    });
  }
  const exited = once(child, 'close').then(([code]) => {
    ended = true;
    return code;
  });
  const output = (): string => stripVTControlCharacters(printed).replaceAll('\r\n', '\n');
  return {
    output,
    exited,
    write: (keys) => void child.stdin.write(keys),
    kill: () => void child.kill(),
    async waitFor(expected) {
      const signal = AbortSignal.timeout(45_000);
      for (;;) {
        const fresh = output().slice(consumed);
        const match = typeof expected === 'string' ? expected : fresh.match(expected)?.[0];
        if (match !== undefined && fresh.includes(match)) {
          consumed += fresh.indexOf(match) + match.length;
          return match;
        }
        if (ended || signal.aborted) throw new Error(`The terminal never showed ${expected}:\n${output()}`);
        await Promise.race([once(child.stdout, 'data', { signal }).catch(() => {}), exited]);
      }
    },
  };
}
