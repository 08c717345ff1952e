import type { Koffi } from './native.js';

/** `audit_token_t`. Its pid comes with a version, which changes on `exec` and when the pid is used again. */
export type AuditToken = Uint32Array;

/** The system's answers, untouched. Each call throws when the system reports an error. */
export interface MacCalls {
  peerToken(fd: number): AuditToken;
  tokenOf(pid: number): AuditToken;
  /** Throws once the token's process has gone. */
  imagePath(token: AuditToken): string;
  /** The Team ID of running code whose valid signature leads to Apple. */
  teamId(token: AuditToken): string | undefined;
  /** `KERN_PROCARGS2`. */
  procArgs(pid: number): Buffer;
  workingFolder(pid: number): string;
  parentPid(pid: number): number;
  /** Equal for processes whose stdin is one pipe or file. `undefined` for any other kind of stdin. */
  stdinKey(pid: number): string | undefined;
}

// From sys/un.h, sys/sysctl.h, mach/task_info.h, CFString.h and SecCode.h.
const SOL_LOCAL = 0;
const LOCAL_PEERTOKEN = 6;
const CTL_KERN = 1;
const KERN_PROCARGS2 = 49;
const TASK_AUDIT_TOKEN = 15;
const ARG_MAX = 1024 * 1024;
const PATH_BYTES = 4096;
const UTF8 = 0x08000100;
const SIGNING_INFORMATION = 1 << 1;

// From sys/proc_info.h: each flavour, the size of its struct, and where the wanted field lies in it.
const BSD_INFO = { flavor: 3, size: 136, from: 16, to: 20 };
const VNODE_PATH_INFO = { flavor: 9, size: 2352, from: 152, to: 1176 };
const FD_PIPE_INFO = { flavor: 6, size: 184, from: 160, to: 168 };
const FD_VNODE_INFO = { flavor: 1, size: 176, from: 24, to: 40 };

const cString = (bytes: Buffer): string => bytes.toString().split('\0', 1)[0] ?? '';

function must(ok: boolean, call: string): void {
  if (!ok) throw new Error(`${call} failed`);
}

function loadTeamId(koffi: Koffi): MacCalls['teamId'] {
  const core = koffi.load('/System/Library/Frameworks/CoreFoundation.framework/CoreFoundation');
  const security = koffi.load('/System/Library/Frameworks/Security.framework/Security');
  const createData = core.func('void *CFDataCreate(void *, void *, long)');
  const createString = core.func('void *CFStringCreateWithCString(void *, const char *, uint32_t)');
  const createDictionary = core.func('void *CFDictionaryCreate(void *, void **, void **, long, void *, void *)');
  const getValue = core.func('void *CFDictionaryGetValue(void *, void *)');
  const getText = core.func('bool CFStringGetCString(void *, void *, long, uint32_t)');
  const release = core.func('void CFRelease(void *)');
  const copyGuest = security.func('int SecCodeCopyGuestWithAttributes(void *, void *, uint32_t, _Out_ void **)');
  const createRequirement = security.func('int SecRequirementCreateWithString(void *, uint32_t, _Out_ void **)');
  const checkValidity = security.func('int SecCodeCheckValidity(void *, uint32_t, void *)');
  const copyInformation = security.func('int SecCodeCopySigningInformation(void *, uint32_t, _Out_ void **)');
  const constant = (name: string): unknown => koffi.decode(security.symbol(name), 'void *');

  return (token) => {
    const owned: unknown[] = [];
    function own(reference: unknown): unknown {
      must(reference !== null, 'A Core Foundation call');
      owned.push(reference);
      return reference;
    }
    function copied(call: typeof copyGuest, ...args: unknown[]): unknown {
      const out = [null];
      must(call(...args, out) === 0, call.info.name);
      return own(out[0]);
    }
    try {
      const attributes = createDictionary(
        null,
        [constant('kSecGuestAttributeAudit')],
        [own(createData(null, token, token.byteLength))],
        1,
        core.symbol('kCFTypeDictionaryKeyCallBacks'),
        core.symbol('kCFTypeDictionaryValueCallBacks'),
      );
      const code = copied(copyGuest, null, own(attributes), 0);
      // Anyone can write a Team ID into a certificate of their own, so the chain must end at Apple.
      const fromApple = copied(createRequirement, own(createString(null, 'anchor apple generic', UTF8)), 0);
      if (checkValidity(code, 0, fromApple) !== 0) return undefined;
      const team = getValue(copied(copyInformation, code, SIGNING_INFORMATION), constant('kSecCodeInfoTeamIdentifier'));
      const text = Buffer.alloc(PATH_BYTES);
      return team && getText(team, text, text.length, UTF8) ? cString(text) : undefined;
    } finally {
      for (const reference of owned) release(reference);
    }
  };
}

export function loadMacCalls(koffi: Koffi): MacCalls {
  const system = koffi.load('/usr/lib/libSystem.B.dylib');
  const getsockopt = system.func('int getsockopt(int, int, int, void *, void *)');
  const sysctl = system.func('int sysctl(void *, unsigned int, void *, void *, void *, size_t)');
  const pidPath = system.func('int proc_pidpath_audittoken(void *, void *, uint32_t)');
  const pidInfo = system.func('int proc_pidinfo(int, int, uint64_t, void *, int)');
  const fdInfo = system.func('int proc_pidfdinfo(int, int, int, void *, int)');
  const taskName = system.func('int task_name_for_pid(uint32_t, int, void *)');
  const taskInfo = system.func('int task_info(uint32_t, uint32_t, void *, void *)');
  const freePort = system.func('int mach_port_deallocate(uint32_t, uint32_t)');
  const ownTask = koffi.decode(system.symbol('mach_task_self_'), 'uint32_t');

  function processField(pid: number, { flavor, size, from, to }: typeof BSD_INFO): Buffer {
    const info = Buffer.alloc(size);
    must(pidInfo(pid, flavor, 0, info, size) === size, 'proc_pidinfo');
    return info.subarray(from, to);
  }

  function stdinField(pid: number, { flavor, size, from, to }: typeof BSD_INFO): string | undefined {
    const info = Buffer.alloc(size);
    return fdInfo(pid, 0, flavor, info, size) === size ? info.toString('hex', from, to) : undefined;
  }

  return {
    peerToken(fd) {
      const token = new Uint32Array(8);
      must(getsockopt(fd, SOL_LOCAL, LOCAL_PEERTOKEN, token, Uint32Array.of(token.byteLength)) === 0, 'getsockopt');
      return token;
    },
    tokenOf(pid) {
      const [port, token] = [new Uint32Array(1), new Uint32Array(8)];
      must(taskName(ownTask, pid, port) === 0, 'task_name_for_pid');
      const status = taskInfo(port[0], TASK_AUDIT_TOKEN, token, Uint32Array.of(token.length));
      freePort(ownTask, port[0]);
      must(status === 0, 'task_info');
      return token;
    },
    imagePath(token) {
      const path = Buffer.alloc(PATH_BYTES);
      must(pidPath(token, path, path.length) > 0, 'proc_pidpath_audittoken');
      return cString(path);
    },
    teamId: (token) => loadTeamId(koffi)(token),
    procArgs(pid) {
      const [args, length] = [Buffer.alloc(ARG_MAX), BigUint64Array.of(BigInt(ARG_MAX))];
      must(sysctl(Int32Array.of(CTL_KERN, KERN_PROCARGS2, pid), 3, args, length, null, 0) === 0, 'sysctl');
      return args.subarray(0, Number(length[0]));
    },
    workingFolder: (pid) => cString(processField(pid, VNODE_PATH_INFO)),
    parentPid: (pid) => processField(pid, BSD_INFO).readUInt32LE(),
    stdinKey: (pid) => stdinField(pid, FD_PIPE_INFO) ?? stdinField(pid, FD_VNODE_INFO),
  };
}
