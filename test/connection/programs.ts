import { type ExecFileOptions, execFile } from 'node:child_process';
import { mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterAll } from 'vitest';

/** A folder for small programs that can import Genkan. It is removed after the file's tests. */
export function programFolder() {
  const path = realpathSync(mkdtempSync(join(tmpdir(), 'genkan-programs-')));
  symlinkSync(fileURLToPath(new URL('../../node_modules', import.meta.url)), join(path, 'node_modules'));
  afterAll(() => rmSync(path, { recursive: true, force: true }));
  return {
    path,
    write(name: string, source: string): string {
      writeFileSync(join(path, name), source);
      return join(path, name);
    },
  };
}

/** Runs a program to its end, and gives its output. */
export async function output(command: string, args: string[], options: ExecFileOptions = {}): Promise<string> {
  const env = { ...process.env, npm_config_update_notifier: 'false', npm_config_offline: 'true', ...options.env };
  const { stdout } = await promisify(execFile)(command, args, { timeout: 50_000, ...options, env, encoding: 'utf8' });
  return stdout.trim();
}
