import { join } from 'node:path';
import { GenkanError } from '@genkan/core';
import type { Installation } from './record.js';

/** Variables that would load other code into the host. */
const DROPPED = ['NODE_OPTIONS', 'NODE_PATH'];

const forShell = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The home, as the batch file in its `bin` finds it without depending on a code page. */
const BATCH_HOME = '%~dp0..';

/** A Windows path cannot hold a quote, and between quotes a batch file expands only `%`. */
function forBatch(path: string, home: string): string {
  // Wine's cmd expands the result of `%~dp0` again, so a home with a `%` is spelled out.
  const isInHome = `${path}\\`.startsWith(`${home}\\`) && !home.includes('%');
  const [base, rest] = isInHome ? [BATCH_HOME, path.slice(home.length)] : ['', path];
  return base + rest.replaceAll('%', '%%');
}

/** Refuses a home that no launcher can serve. A Windows browser starts it through cmd, which fills in any `%NAME%`. */
export function requireLaunchable(home: string, platform = process.platform, env = process.env): void {
  const name =
    platform === 'win32' &&
    home
      .split('%')
      .slice(1, -1)
      .find((part) => env[part] !== undefined);
  if (!name) return;
  const message = `Windows would take the %${name}% in ${home} for a variable, and not find the host.`;
  throw new GenkanError('INVALID_ARGUMENT', message, 'Set GENKAN_HOME to a folder whose path has no %.');
}

/** The script that host manifests name. */
export function launcherPath(home: string): string {
  return join(home, 'bin', process.platform === 'win32' ? 'genkan-host.cmd' : 'genkan-host');
}

/** The launcher's text. It spells out every path, because a browser started from a desktop has a bare PATH. */
export function launcherScript(
  home: string,
  { runtime, program }: Pick<Installation, 'runtime' | 'program'>,
  platform: NodeJS.Platform = process.platform,
): string {
  if (platform === 'win32') {
    return [
      '@echo off',
      'setlocal DisableDelayedExpansion',
      // The lines below are UTF-8. Without `<nul`, chcp would swallow the browser's first message.
      '"%SystemRoot%\\System32\\chcp.com" 65001 >nul <nul',
      ...DROPPED.map((name) => `set "${name}="`),
      `set "GENKAN_HOME=${forBatch(home, home)}"`,
      `"${forBatch(runtime, home)}" "${forBatch(program, home)}" host %*`,
      '',
    ].join('\r\n');
  }
  return [
    '#!/bin/sh',
    `unset ${DROPPED.join(' ')}`,
    `export GENKAN_HOME=${forShell(home)}`,
    `exec ${forShell(runtime)} ${forShell(program)} host "$@"`,
    '',
  ].join('\n');
}
