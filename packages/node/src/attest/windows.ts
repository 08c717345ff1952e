import { descriptorOf, type Platform, type Subject } from './platform.js';
import type { PipeEnds, WindowsCalls } from './windows-calls.js';

/**
 * The process that made stdin's pipe. The parent pid that Windows records is no evidence, as whoever starts a process
 * can choose it.
 */
export function pipeCreator({ server, client }: PipeEnds, self: number): number {
  if (server !== client || server === self) throw new Error("stdin's pipe was not made by one other process");
  return server;
}

export function createWindows(calls: WindowsCalls): Platform {
  function subjectOf(pid: number): Subject {
    const handle = calls.openProcess(pid);
    try {
      return {
        pid,
        user: calls.sid(handle),
        inspect() {
          const path = calls.imagePath(handle);
          const { argv, folder } = calls.parameters(handle);
          return { path, source: path, argv, folders: [folder], signer: () => calls.publisher(path) };
        },
        isSame: () => calls.isRunning(handle),
        release: () => calls.closeHandle(handle),
      };
    } catch (error) {
      calls.closeHandle(handle);
      throw error;
    }
  }

  return {
    user() {
      const self = subjectOf(process.pid);
      self.release();
      return self.user;
    },
    self: () => subjectOf(process.pid),
    peer(socket) {
      const { server, client, held } = calls.pipeEnds(descriptorOf(socket));
      return subjectOf(held === 'server' ? client : server);
    },
    parent: () => subjectOf(pipeCreator(calls.pipeEnds(0), process.pid)),
  };
}
