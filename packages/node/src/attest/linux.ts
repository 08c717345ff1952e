import { fstatSync, readFileSync, readlinkSync, statSync } from 'node:fs';
import { constants, userInfo } from 'node:os';
import { processStat } from './ancestor.js';
import type { Koffi } from './native.js';
import { descriptorOf, launchFolders, type Platform, type ProcessFacts, type Subject } from './platform.js';

// From asm-generic/socket.h and poll.h.
const SOL_SOCKET = 1;
const SO_PEERCRED = 17;
const SO_PEERPIDFD = 77;
const POLLIN = 1;

const readList = (file: string): string[] => readFileSync(file, 'utf8').split('\0').slice(0, -1);

function inspect(pid: number): ProcessFacts {
  const source = `/proc/${pid}/exe`;
  const link = readlinkSync(source);
  return {
    // An image that was updated in place keeps running, and the kernel marks its old name.
    path: statSync(source).nlink === 0 ? link.replace(/ \(deleted\)$/, '') : link,
    source,
    argv: readList(`/proc/${pid}/cmdline`),
    folders: launchFolders(readlinkSync(`/proc/${pid}/cwd`), readList(`/proc/${pid}/environ`)),
  };
}

function effectiveUid(pid: number): string {
  const uid = /^Uid:\s+\d+\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1];
  if (uid === undefined) throw new Error(`process ${pid} has no uid`);
  return uid;
}

function byStartTime(pid: number, user: string, started: string): Subject {
  return { pid, user, inspect: () => inspect(pid), isSame: () => processStat(pid).started === started, release() {} };
}

export function createLinux(koffi: Koffi): Platform {
  // The symbols that are already loaded, whichever C library they come from.
  const libc = koffi.load(null);
  const getsockopt = libc.func('int getsockopt(int, int, int, void *, void *)');
  const poll = libc.func('int poll(void *, unsigned long, int)');
  const close = libc.func('int close(int)');
  const user = (): string => String(process.geteuid?.() ?? userInfo().uid);

  function socketOption(fd: number, name: number, words: number): Int32Array | undefined {
    const value = new Int32Array(words);
    if (getsockopt(fd, SOL_SOCKET, name, value, Uint32Array.of(value.byteLength)) === 0) return value;
    const errno = koffi.errno();
    if (errno === constants.errno.ENOPROTOOPT) return undefined;
    throw new Error(`getsockopt failed with errno ${errno}`);
  }

  /** A pidfd becomes readable when its process exits. */
  function isRunning(pidfd: number): boolean {
    const request = Int32Array.of(pidfd, 0);
    new Int16Array(request.buffer)[2] = POLLIN;
    return poll(request, 1, 0) === 0;
  }

  function peerOf(fd: number): Subject {
    const [pid = 0, uid = -1] = socketOption(fd, SO_PEERCRED, 3) ?? [];
    if (pid <= 0) throw new Error('the peer is not a process that this one can see');
    const peerUser = String(uid >>> 0);
    const pidfd = socketOption(fd, SO_PEERPIDFD, 1)?.[0];
    // Linux before 6.5 has no such option.
    if (pidfd === undefined) return byStartTime(pid, peerUser, processStat(pid).started);
    return {
      pid,
      user: peerUser,
      inspect: () => inspect(pid),
      isSame: () => isRunning(pidfd),
      release: () => close(pidfd),
    };
  }

  return {
    user,
    self: () => byStartTime(process.pid, user(), processStat(process.pid).started),
    peer: (socket) => peerOf(descriptorOf(socket)),
    parent(ancestor) {
      if (fstatSync(0).isSocket()) return peerOf(0);
      if (!ancestor) throw new Error('no ancestor could be read');
      return byStartTime(ancestor.pid, effectiveUid(ancestor.pid), ancestor.started);
    },
  };
}
