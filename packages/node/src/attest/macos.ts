import { fstatSync } from 'node:fs';
import type { AuditToken, MacCalls } from './macos-calls.js';
import { descriptorOf, launchFolders, type Platform, type Subject } from './platform.js';

// Where an audit token keeps them.
const EUID = 1;
const PID = 5;

/** `KERN_PROCARGS2` is argc, the image's path, padding, the arguments and then the environment. */
export function parseProcArgs(bytes: Buffer): { argv: string[]; environment: string[] } {
  const argc = bytes.readInt32LE();
  const [, ...rest] = bytes.subarray(4).toString().split('\0');
  const strings = rest.slice(rest.findIndex((text) => text !== ''));
  return { argv: strings.slice(0, argc), environment: strings.slice(argc) };
}

/** The first ancestor that does not share this process's stdin. */
export function stdinSource(calls: Pick<MacCalls, 'stdinKey' | 'parentPid'>, self: number): number {
  const stdin = calls.stdinKey(self);
  if (stdin === undefined) throw new Error('stdin is not a pipe, a socket or a file');
  let pid = calls.parentPid(self);
  while (pid > 1 && calls.stdinKey(pid) === stdin) pid = calls.parentPid(pid);
  // launchd adopts every orphan, and is nobody's client.
  if (pid <= 1) throw new Error('the process that started this one has gone');
  return pid;
}

export function createMacOs(calls: MacCalls): Platform {
  function subjectOf(token: AuditToken): Subject {
    const pid = token[PID] ?? 0;
    return {
      pid,
      user: String(token[EUID]),
      inspect() {
        const path = calls.imagePath(token);
        const { argv, environment } = parseProcArgs(calls.procArgs(pid));
        const folders = launchFolders(calls.workingFolder(pid), environment);
        return { path, source: path, argv, folders, signer: () => calls.teamId(token) };
      },
      isSame: () => calls.imagePath(token) !== '',
      release() {},
    };
  }

  return {
    user: () => String(calls.tokenOf(process.pid)[EUID]),
    self: () => subjectOf(calls.tokenOf(process.pid)),
    peer: (socket) => subjectOf(calls.peerToken(descriptorOf(socket))),
    parent: () =>
      subjectOf(fstatSync(0).isSocket() ? calls.peerToken(0) : calls.tokenOf(stdinSource(calls, process.pid))),
  };
}
