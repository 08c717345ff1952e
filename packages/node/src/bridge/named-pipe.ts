import { Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import type { Koffi } from '../attest/native.js';
import { loadPlatform } from '../attest/platform.js';
import { type Handle, loadWin32 } from '../attest/win32.js';
import type { Transport } from './transport.js';

// From winbase.h, winnt.h and winerror.h.
const PIPE_ACCESS_DUPLEX = 3;
const FILE_FLAG_OVERLAPPED = 0x4000_0000;
const FILE_FLAG_FIRST_PIPE_INSTANCE = 0x8_0000;
const PIPE_REJECT_REMOTE_CLIENTS = 8;
const PIPE_UNLIMITED_INSTANCES = 255;
const GENERIC_READ_WRITE = 0xc000_0000;
const OPEN_EXISTING = 3;
/** `SECURITY_SQOS_PRESENT | SECURITY_IDENTIFICATION`: the server cannot act as the client. */
const IDENTIFY_ONLY = 0x11_0000;
const INFINITE = 0xffff_ffff;
const INVALID_HANDLE = -1;
const ERROR_PIPE_BUSY = 231;
const ERROR_IO_PENDING = 997;
const BUFFER_BYTES = 65_536;
/** On 64-bit Windows. */
const OVERLAPPED = { size: 32, event: 24 };
const SECURITY_ATTRIBUTES = { size: 24, descriptor: 8 };
/** The host has one free instance at a time, and makes the next as soon as that is taken. */
const BUSY = { tries: 100, pauseMs: 20 };

const pipeName = (id: string): string => `\\\\.\\pipe\\genkan-${id}`;

/** Node's own pipes have the default access list, and no handle to ask for the peer. So these are made by hand. */
export function createNamedPipe(koffi: Koffi): Transport {
  const { kernel32, advapi32, descriptorFor, closeHandle, localFree, lastError, must } = loadWin32(koffi);
  const createPipe = kernel32.func(
    'intptr_t CreateNamedPipeW(str16, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, uint32_t, void *)',
  );
  const createFile = kernel32.func(
    'intptr_t CreateFileW(str16, uint32_t, uint32_t, void *, uint32_t, uint32_t, void *)',
  );
  const connectPipe = kernel32.func('int ConnectNamedPipe(intptr_t, void *)');
  const createEvent = kernel32.func('intptr_t CreateEventW(void *, int, int, void *)');
  const cancelIo = kernel32.func('int CancelIoEx(intptr_t, void *)');
  const wait = promisify(kernel32.func('uint32_t WaitForSingleObject(intptr_t, uint32_t)').async);
  const parseSddl = advapi32.func(
    'int ConvertStringSecurityDescriptorToSecurityDescriptorW(str16, uint32_t, _Out_ void **, void *)',
  );

  const socketFor = (pipe: Handle): Socket => new Socket({ fd: descriptorFor(pipe), readable: true, writable: true });

  function createInstance(id: string, sid: string, flags: number): Handle {
    const descriptor = [0n];
    must(parseSddl(`D:P(A;;GA;;;${sid})`, 1, descriptor, null), 'Parsing the access list');
    try {
      const attributes = Buffer.alloc(SECURITY_ATTRIBUTES.size);
      attributes.writeUInt32LE(SECURITY_ATTRIBUTES.size);
      attributes.writeBigUInt64LE(koffi.address(descriptor[0]), SECURITY_ATTRIBUTES.descriptor);
      const mode = PIPE_ACCESS_DUPLEX | FILE_FLAG_OVERLAPPED | flags;
      const limits = [PIPE_UNLIMITED_INSTANCES, BUFFER_BYTES, BUFFER_BYTES, 0];
      const pipe = createPipe(pipeName(id), mode, PIPE_REJECT_REMOTE_CLIENTS, ...limits, attributes);
      must(pipe !== INVALID_HANDLE, 'CreateNamedPipeW');
      return pipe;
    } finally {
      localFree(descriptor[0]);
    }
  }

  /** Resolves when a client has opened the instance, or the wait was cancelled. */
  async function opened(pipe: Handle): Promise<void> {
    const event = createEvent(null, 1, 0, null);
    must(event, 'CreateEventW');
    // The kernel writes here until the operation ends, so it is memory that no collector frees.
    const overlapped = koffi.alloc('uint8_t', OVERLAPPED.size);
    koffi.encode(overlapped, OVERLAPPED.event, 'intptr_t', event);
    if (!connectPipe(pipe, overlapped) && lastError() === ERROR_IO_PENDING) await wait(event, INFINITE);
    koffi.free(overlapped);
    closeHandle(event);
  }

  return {
    async listen(_home, id, accept) {
      const sid = (await loadPlatform()).user();
      let pipe = createInstance(id, sid, FILE_FLAG_FIRST_PIPE_INSTANCE);
      let stopped = false;
      async function serve(): Promise<void> {
        for (await opened(pipe); !stopped; await opened(pipe)) {
          const taken = pipe;
          pipe = createInstance(id, sid, 0);
          accept(socketFor(taken));
        }
      }
      // If no further instance can be made, the name stops answering and brokers say so. Those attached go on.
      void serve()
        .catch(() => {})
        .finally(() => {
          stopped = true;
          closeHandle(pipe);
        });
      return () => {
        if (!stopped) cancelIo(pipe, null);
        stopped = true;
      };
    },
    async connect(_home, id) {
      for (let tries = 1; ; tries++) {
        const flags = FILE_FLAG_OVERLAPPED | IDENTIFY_ONLY;
        const pipe = createFile(pipeName(id), GENERIC_READ_WRITE, 0, null, OPEN_EXISTING, flags, null);
        if (pipe !== INVALID_HANDLE) return socketFor(pipe);
        must(lastError() === ERROR_PIPE_BUSY && tries < BUSY.tries, 'CreateFileW');
        await sleep(BUSY.pauseMs);
      }
    },
  };
}
