import type { Socket } from 'node:net';
import { describe, expect, test, vi } from 'vitest';
import { identify } from './attest.js';
import { createMacOs, parseProcArgs, stdinSource } from './macos.js';
import type { MacCalls } from './macos-calls.js';
import { loadPlatform, type Platform } from './platform.js';
import { createWindows, pipeCreator } from './windows.js';
import type { WindowsCalls } from './windows-calls.js';

// These test the decisions made on the systems' answers. They do not call macOS or Windows.
const image = '/bin/true';
const socket = { _handle: { fd: 9 } } as unknown as Socket;
const peerOf = (platform: Platform, of = socket) => identify(platform, () => platform.peer(of), {});
const fail = () => {
  throw new Error('denied');
};
const procArgs = (argc: number, text: string) =>
  Buffer.concat([Buffer.from(Int32Array.of(argc).buffer), Buffer.from(text)]);

test('an unknown system is refused by name', async () => {
  await expect(loadPlatform('freebsd')).rejects.toThrow(/on freebsd/);
});

describe('macOS', () => {
  const token = (uid: number, pid: number) => Uint32Array.of(0, uid, 0, 0, 0, pid, 0, 1);
  const mac = (calls: Partial<MacCalls> = {}) =>
    createMacOs({
      peerToken: () => token(501, 7),
      tokenOf: (pid) => token(501, pid),
      imagePath: () => image,
      teamId: () => 'TEAM123456',
      procArgs: () => procArgs(1, `${image}\0\0true\0`),
      workingFolder: () => '/',
      parentPid: fail,
      stdinKey: fail,
      ...calls,
    });

  test('a peer has its Team ID', async () => {
    expect(await peerOf(mac())).toMatchObject({ user: '501', pid: 7, program: { path: image, signer: 'TEAM123456' } });
  });

  test('another user, and a socket with no descriptor, are refused', async () => {
    await expect(peerOf(mac({ peerToken: () => token(502, 7) }))).rejects.toThrow(/user 502/);
    await expect(peerOf(mac(), {} as Socket)).rejects.toThrow(/no descriptor/);
  });

  test.each(['imagePath', 'teamId', 'procArgs', 'workingFolder'])('a failed %s measures nothing', async (call) => {
    expect((await peerOf(mac({ [call]: fail }))).program).toBeNull();
  });

  test('a process that goes while it is measured counts for nothing', async () => {
    expect((await peerOf(mac({ imagePath: vi.fn(fail).mockReturnValueOnce(image as never) }))).program).toBeNull();
  });

  test('arguments are told from padding and from the environment', () => {
    expect(parseProcArgs(procArgs(3, '/bin/node\0\0\0node\0\0a.js\0PWD=/x'))).toEqual({
      argv: ['node', '', 'a.js'],
      environment: ['PWD=/x'],
    });
  });

  test('wrappers that share stdin are passed, and launchd is never the client', () => {
    const parentPid = (pid: number) => pid - 1;
    expect(stdinSource({ parentPid, stdinKey: (pid) => (pid > 3 ? 'pipe' : 'tty') }, 6)).toBe(3);
    expect(() => stdinSource({ parentPid, stdinKey: () => 'pipe' }, 6)).toThrow(/has gone/);
  });
});

describe('Windows', () => {
  function windows(calls: Partial<WindowsCalls> = {}) {
    const open: unknown[] = [];
    const platform = createWindows({
      pipeEnds: () => ({ server: 4, client: 8, held: 'server' }),
      openProcess: (pid) => open.push(pid) && pid,
      closeHandle: () => open.pop(),
      isRunning: () => true,
      sid: () => 'S-1-5-21-1',
      imagePath: () => image,
      parameters: () => ({ argv: ['true'], folder: '/' }),
      publisher: () => 'Example Ltd',
      ...calls,
    });
    return { platform, open };
  }

  test("the peer is the pipe's other end, with its publisher", async () => {
    expect(await peerOf(windows().platform)).toMatchObject({ pid: 8, program: { signer: 'Example Ltd' } });
    const { platform } = windows({ pipeEnds: () => ({ server: 4, client: 8, held: 'client' }) });
    expect((await peerOf(platform)).pid).toBe(4);
  });

  test.each([fail, (handle: unknown) => (handle === 8 ? 'S-1-5-21-2' : 'S-1-5-21-1')])(
    'a peer that is not this user is refused, and its handle closed',
    async (sid) => {
      const { platform, open } = windows({ sid });
      await expect(peerOf(platform)).rejects.toMatchObject({ code: 'CLIENT_NOT_PAIRED' });
      expect(open).toEqual([]);
    },
  );

  test('a process that has exited counts for nothing', async () => {
    expect((await peerOf(windows({ isRunning: () => false }).platform)).program).toBeNull();
  });

  test("stdin's pipe must have both ends from one other process", () => {
    expect(pipeCreator({ server: 4, client: 4, held: 'client' }, 8)).toBe(4);
    expect(() => pipeCreator({ server: 4, client: 12, held: 'client' }, 8)).toThrow();
    expect(() => pipeCreator({ server: 8, client: 8, held: 'client' }, 8)).toThrow();
  });
});
