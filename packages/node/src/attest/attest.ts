import type { Socket } from 'node:net';
import { GenkanError } from '@genkan/core';
import { type Ancestor, findAncestor } from './ancestor.js';
import type { Identity, Program } from './identity.js';
import { hashImage } from './image-hash.js';
import { loadPlatform, type Platform, type Subject } from './platform.js';
import { isInterpreter, scriptOf } from './script.js';

/** Options for measuring a process. */
export interface AttestOptions {
  /** Genkan's home, where image hashes are cached. Without it, the image is read each time. */
  home?: string;
}

async function measure(subject: Subject, home: string | undefined): Promise<Program | null> {
  try {
    const { path, source, argv, folders, signer: findSigner } = subject.inspect();
    const interpreter = isInterpreter(path);
    // Who signed an interpreter says nothing about its script.
    const signer = interpreter ? undefined : findSigner?.();
    const script = scriptOf(path, argv, folders);
    const hash = await hashImage(source, path, home);
    // Everything above was looked up by pid, so it counts only if the pid has not changed hands.
    if (!subject.isSame()) return null;
    return { path, hash, interpreter, ...(signer && { signer }), ...(script && { script }) };
  } catch {
    return null;
  }
}

export async function identify(platform: Platform, hold: () => Subject, { home }: AttestOptions): Promise<Identity> {
  let subject: Subject;
  try {
    subject = hold();
  } catch (cause) {
    throw new GenkanError(
      'CLIENT_NOT_PAIRED',
      `The system would not say which process is at the other end: ${GenkanError.wrap(cause).message}.`,
      'Run the agent and the browser as one user, outside any container.',
      { cause },
    );
  }
  try {
    const { user, pid } = subject;
    if (user === platform.user()) return { user, pid, program: await measure(subject, home) };
    throw new GenkanError(
      'CLIENT_NOT_PAIRED',
      `The other process belongs to user ${user}, and this one to user ${platform.user()}.`,
      'Run the agent and the browser as one user.',
    );
  } finally {
    subject.release();
  }
}

/**
 * Asks the kernel which program is at the other end of a local socket.
 * @throws `CLIENT_NOT_PAIRED` if it belongs to another user, or the kernel will not say.
 */
export async function attestPeer(socket: Socket, options: AttestOptions = {}): Promise<Identity> {
  const platform = await loadPlatform();
  return identify(platform, () => platform.peer(socket), options);
}

/** Measures this process just as another would measure it, so one anchor serves both. */
export async function attestSelf(options: AttestOptions = {}): Promise<Identity> {
  const platform = await loadPlatform();
  return identify(platform, () => platform.self(), options);
}

export async function attestAncestor(ancestor: Ancestor | undefined, options: AttestOptions): Promise<Identity> {
  const platform = await loadPlatform();
  return identify(platform, () => platform.parent(ancestor), options);
}

/**
 * Measures the program at the other end of stdin, through wrappers such as `npx` that only hand stdin on.
 * @throws `CLIENT_NOT_PAIRED` if it belongs to another user, or the kernel will not say.
 */
export function attestParent(options: AttestOptions = {}): Promise<Identity> {
  return attestAncestor(findAncestor(), options);
}
