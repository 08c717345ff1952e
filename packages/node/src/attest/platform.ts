import type { Socket } from 'node:net';
import { GenkanError } from '@genkan/core';
import type { Ancestor } from './ancestor.js';
import { loadNative } from './native.js';

/** What the system says about a running process. */
export interface ProcessFacts {
  /** The real path of its image. */
  path: string;
  /** What to open in order to read that image. */
  source: string;
  /** Checks the image's signature, which is slow. */
  signer?(): string | undefined;
  argv: string[];
  /** Where its relative paths may start from, the likeliest first. */
  folders: string[];
}

/** A process, held so that another one that reuses its pid is not taken for it. */
export interface Subject {
  pid: number;
  user: string;
  /** Throws if the process cannot be measured. */
  inspect(): ProcessFacts;
  /** Whether it is still the process that was first held. */
  isSame(): boolean;
  release(): void;
}

/** All that attestation needs from an operating system. Each method throws rather than guess. */
export interface Platform {
  user(): string;
  self(): Subject;
  peer(socket: Socket): Subject;
  /** The process at the other end of stdin. `ancestor` is what `findAncestor` saw at start-up. */
  parent(ancestor: Ancestor | undefined): Subject;
}

/** Loads this system's foreign calls. Nothing loads koffi before this. */
export async function loadPlatform(system: NodeJS.Platform = process.platform): Promise<Platform> {
  const { default: koffi } = await loadNative('koffi');
  if (system === 'linux') return (await import('./linux.js')).createLinux(koffi);
  if (system === 'darwin') {
    return (await import('./macos.js')).createMacOs((await import('./macos-calls.js')).loadMacCalls(koffi));
  }
  if (system === 'win32') {
    return (await import('./windows.js')).createWindows((await import('./windows-calls.js')).loadWindowsCalls(koffi));
  }
  throw new GenkanError(
    'NOT_CONNECTED',
    `Genkan cannot tell which program is calling on ${system}.`,
    'Use Linux, macOS or Windows.',
  );
}

/** The working folder may have changed since a script was named, and PWD is usually where it was. */
export function launchFolders(working: string, environment: readonly string[]): string[] {
  return [working, ...environment.filter((entry) => entry.startsWith('PWD=/')).map((entry) => entry.slice(4))];
}

/** Node has no public way to a socket's descriptor. */
export function descriptorOf(socket: Socket): number {
  const fd = (socket as { _handle?: { fd?: unknown } })._handle?.fd;
  if (typeof fd !== 'number' || fd < 0) throw new Error('the socket has no descriptor');
  return fd;
}
