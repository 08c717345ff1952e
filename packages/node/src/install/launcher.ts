import { join } from 'node:path';
import type { Installation } from './record.js';

/** Variables that would load other code into the host. */
const DROPPED = ['NODE_OPTIONS', 'NODE_PATH'];

const forShell = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/** The home, as the batch file in its `bin` finds it without depending on a code page. */
const BATCH_HOME = '%~dp0..';

/** A Windows path cannot hold a quote, and between quotes a batch file expands only `%`. */
function forBatch(path: string, home: string): string {
  const [base, rest] = path.startsWith(`${home}\\`) ? [BATCH_HOME, path.slice(home.length)] : ['', path];
  return `"${base}${rest.replaceAll('%', '%%')}"`;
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
      `set "GENKAN_HOME=${BATCH_HOME}"`,
      `${forBatch(runtime, home)} ${forBatch(program, home)} host %*`,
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
