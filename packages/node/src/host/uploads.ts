import { closeSync, constants, fstatSync, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, isAbsolute, relative, resolve, sep } from 'node:path';
import { browserTool, GenkanError, LIMITS } from '@genkan/core';
import { type ControlResults, isToolEnabled, parseArguments, refusals } from '@genkan/core/protocol';
import { expandTilde } from '../trust/home.js';
import type { TrustStore } from '../trust/store.js';
import type { CallFrame, Flight, Flights } from './calls.js';

/** Reads the files that calls in flight upload. The extension can name no other. */
export interface Uploads {
  open(call: number, path: string): ControlResults['upload_open'];
  read(call: number, offset: number): ControlResults['upload_read'];
}

/** Whether a call can be uploading this path. What a script names is not known until it runs. */
function mayUpload({ tool, args }: Pick<CallFrame, 'tool'> & { args?: unknown }, path: string): boolean {
  if (tool === 'page_upload') return parseArguments(browserTool(tool), args).path === path;
  if (tool === 'page_batch') return parseArguments(browserTool(tool), args).steps.some((step) => mayUpload(step, path));
  return tool === 'script_run';
}

function isInside(folder: string, path: string): boolean {
  const steps = relative(folder, path);
  return steps.split(sep)[0] !== '..' && !isAbsolute(steps);
}

function realPath(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch {
    return undefined;
  }
}

const badFile = (path: string, fault: string): GenkanError =>
  new GenkanError('INVALID_ARGUMENT', `${JSON.stringify(path)} ${fault}.`, 'Give the full path of a regular file.');

/** The real path of a file and the root that holds it. Outside the roots, it does not even say what exists. */
function locate(typed: string, roots: string[], home: string): { path: string; root: string } | null {
  const wanted = expandTilde(typed);
  if (!isAbsolute(wanted)) throw badFile(typed, 'is not a full path');
  const path = realPath(wanted);
  const root = roots.find((candidate) => {
    const real = isAbsolute(expandTilde(candidate)) && realPath(expandTilde(candidate));
    return real && isInside(real, path ?? resolve(wanted));
  });
  if (root === undefined) return null;
  if (!path) throw badFile(typed, 'does not exist');
  // The home holds the host key and the bridge's secrets, and a root may well contain it.
  return isInside(realPath(home) ?? home, path) ? null : { path, root };
}

function openFile(path: string): { fd: number; size: number } {
  const fd = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const opened = fstatSync(fd);
    if (!opened.isFile()) throw badFile(path, 'is not a regular file');
    // A folder on the way could have been swapped for a link since the path was checked.
    const named = realPath(path) === path && statSync(path);
    if (!named || named.ino !== opened.ino || named.dev !== opened.dev) throw badFile(path, 'moved as it was opened');
    if (opened.size > LIMITS.uploadBytes) {
      const message = `The file has ${opened.size} bytes, and the limit is ${LIMITS.uploadBytes}.`;
      throw new GenkanError('TOO_LARGE', message, 'Ask the person to upload it.');
    }
    return { fd, size: opened.size };
  } catch (error) {
    closeSync(fd);
    throw error;
  }
}

export function createUploads(trust: TrustStore, flights: Pick<Flights, 'get'>): Uploads {
  const files = new WeakMap<Flight, { fd: number; size: number; root: string }>();
  const noUpload = (): GenkanError =>
    new GenkanError('INVALID_ARGUMENT', 'No call in flight is uploading that file.', 'Call page_upload again.');

  function allowedRoots(): string[] {
    const { policy } = trust.read();
    if (!isToolEnabled(policy, 'page_upload')) throw refusals.toolDisabled('page_upload');
    return policy.uploadRoots;
  }

  return {
    open(call, typed) {
      const flight = flights.get(call);
      if (!flight || !mayUpload(flight.call, typed)) throw noUpload();
      flight.release?.();
      const found = locate(typed, allowedRoots(), trust.home);
      if (!found) return null;
      const { fd, size } = openFile(found.path);
      files.set(flight, { fd, size, root: found.root });
      flight.release = () => {
        if (files.delete(flight)) closeSync(fd);
      };
      return { ...found, name: basename(found.path), size };
    },

    read(call, offset) {
      const flight = flights.get(call);
      const file = flight && files.get(flight);
      if (!file || !allowedRoots().includes(file.root)) throw noUpload();
      const chunk = Buffer.alloc(Math.max(0, Math.min(LIMITS.uploadChunkBytes, file.size - offset)));
      if (readSync(file.fd, chunk, { position: offset }) < chunk.length) {
        throw new GenkanError('EXECUTION_FAILED', 'The file shrank while it was read.', 'Call page_upload again.');
      }
      return { data: chunk.toString('base64') };
    },
  };
}
