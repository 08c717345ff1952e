import { publisherOf } from './authenticode.js';
import type { Koffi } from './native.js';
import { type Handle, loadWin32 } from './win32.js';

/** The pids that the kernel recorded for a pipe. */
export interface PipeEnds {
  server: number;
  client: number;
  /** The end that this process holds. */
  held: 'server' | 'client';
}

/** The system's answers, untouched. Each call throws when the system reports an error. */
export interface WindowsCalls {
  pipeEnds(fd: number): PipeEnds;
  /** While the handle is open, Windows does not use the pid again. */
  openProcess(pid: number): Handle;
  closeHandle(process: Handle): void;
  isRunning(process: Handle): boolean;
  sid(process: Handle): string;
  imagePath(process: Handle): string;
  parameters(process: Handle): { argv: string[]; folder: string };
  publisher(path: string): string | undefined;
}

// From winnt.h and winbase.h.
const SYNCHRONIZE = 0x100000;
const PROCESS_QUERY_LIMITED_INFORMATION = 0x1000;
const PROCESS_VM_READ = 0x10;
const TOKEN_QUERY = 8;
const TOKEN_USER = 1;
const PIPE_SERVER_END = 1;
const WAIT_TIMEOUT = 258;
const PATH_CHARS = 32_768;

/** On 64-bit Windows: the way from `PROCESS_BASIC_INFORMATION` through the PEB to two `UNICODE_STRING`s. */
const LAYOUT = { basicSize: 48, peb: 8, parameters: 0x20n, folder: 0x38n, commandLine: 0x70n };

export function loadWindowsCalls(koffi: Koffi): WindowsCalls {
  const { kernel32, advapi32, handleOf, closeHandle, localFree, must } = loadWin32(koffi);
  const pipeInfo = kernel32.func('int GetNamedPipeInfo(intptr_t, void *, void *, void *, void *)');
  const serverPid = kernel32.func('int GetNamedPipeServerProcessId(intptr_t, void *)');
  const clientPid = kernel32.func('int GetNamedPipeClientProcessId(intptr_t, void *)');
  const openProcess = kernel32.func('intptr_t OpenProcess(uint32_t, int, uint32_t)');
  const wait = kernel32.func('uint32_t WaitForSingleObject(intptr_t, uint32_t)');
  const imageName = kernel32.func('int QueryFullProcessImageNameW(intptr_t, uint32_t, void *, void *)');
  const readMemory = kernel32.func('int ReadProcessMemory(intptr_t, uint64_t, void *, size_t, void *)');
  const openToken = advapi32.func('int OpenProcessToken(intptr_t, uint32_t, _Out_ intptr_t *)');
  const tokenInfo = advapi32.func('int GetTokenInformation(intptr_t, int, void *, uint32_t, void *)');
  const sidText = advapi32.func('int ConvertSidToStringSidW(uint64_t, _Out_ void **)');
  const processInfo = koffi
    .load('ntdll.dll')
    .func('int32_t NtQueryInformationProcess(intptr_t, int, void *, uint32_t, void *)');
  const splitCommand = koffi.load('shell32.dll').func('void *CommandLineToArgvW(str16, void *)');

  function read(process: Handle, address: bigint, length: number): Buffer {
    const bytes = Buffer.alloc(length);
    must(length === 0 || readMemory(process, address, bytes, length, null), 'ReadProcessMemory');
    return bytes;
  }

  function readText(process: Handle, address: bigint): string {
    const header = read(process, address, 16);
    return read(process, header.readBigUInt64LE(8), header.readUInt16LE()).toString('utf16le');
  }

  function split(commandLine: string): string[] {
    const count = new Int32Array(1);
    const words = splitCommand(commandLine, count);
    must(words, 'CommandLineToArgvW');
    const argv = Array.from({ length: count[0] ?? 0 }, (_, at): string => koffi.decode(words, 8 * at, 'str16'));
    localFree(words);
    return argv;
  }

  return {
    pipeEnds(fd) {
      const pipe = handleOf(fd);
      const [flags, server, client] = [Buffer.alloc(4), Buffer.alloc(4), Buffer.alloc(4)];
      must(pipeInfo(pipe, flags, null, null, null), 'GetNamedPipeInfo');
      must(serverPid(pipe, server), 'GetNamedPipeServerProcessId');
      must(clientPid(pipe, client), 'GetNamedPipeClientProcessId');
      const held = flags.readUInt32LE() & PIPE_SERVER_END ? 'server' : 'client';
      return { server: server.readUInt32LE(), client: client.readUInt32LE(), held };
    },
    openProcess(pid) {
      const process = openProcess(SYNCHRONIZE | PROCESS_QUERY_LIMITED_INFORMATION | PROCESS_VM_READ, 0, pid);
      must(process, 'OpenProcess');
      return process;
    },
    closeHandle,
    isRunning: (process) => wait(process, 0) === WAIT_TIMEOUT,
    sid(process) {
      const [token, text, user] = [[0], [null], Buffer.alloc(256)] as const;
      must(openToken(process, TOKEN_QUERY, token), 'OpenProcessToken');
      try {
        must(tokenInfo(token[0], TOKEN_USER, user, user.length, new Uint32Array(1)), 'GetTokenInformation');
        must(sidText(user.readBigUInt64LE(), text), 'ConvertSidToStringSidW');
        return koffi.decode(text[0], 'char16_t', -1);
      } finally {
        localFree(text[0]);
        closeHandle(token[0]);
      }
    },
    imagePath(process) {
      const [path, chars] = [Buffer.alloc(2 * PATH_CHARS), Uint32Array.of(PATH_CHARS)];
      must(imageName(process, 0, path, chars), 'QueryFullProcessImageNameW');
      return path.toString('utf16le', 0, 2 * (chars[0] ?? 0));
    },
    parameters(process) {
      const basic = Buffer.alloc(LAYOUT.basicSize);
      must(processInfo(process, 0, basic, basic.length, null) === 0, 'NtQueryInformationProcess');
      const block = read(process, basic.readBigUInt64LE(LAYOUT.peb) + LAYOUT.parameters, 8).readBigUInt64LE();
      return {
        argv: split(readText(process, block + LAYOUT.commandLine)),
        folder: readText(process, block + LAYOUT.folder),
      };
    },
    publisher: (path) => publisherOf(koffi, path),
  };
}
