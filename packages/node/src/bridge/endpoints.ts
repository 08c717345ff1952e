import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { runDirectory } from '../trust/home.js';
import { parseJson } from './lines.js';
import { isRunning, markOf } from './process-mark.js';

/** Where one browser's host listens. */
export interface BridgeEndpoint {
  /** Names the host's files in `GENKAN_HOME/run`. No two runs share one. */
  id: string;
  pid: number;
  /** The extension that the host serves. */
  extensionId: string;
  /** The key of this run's handshakes. It never crosses the socket. */
  secret: string;
}

const PUBLISHED = /^([\da-f]{12})\.json$/;
const PUBLISHED_OR_DRAFT = /^([\da-f]{12})\.json(?:\.tmp)?$/;
const endpointSchema = z.object({
  pid: z.int().min(1),
  mark: z.string(),
  extensionId: z.string(),
  secret: z.string().min(64),
});

export const socketFile = (home: string, id: string): string => join(runDirectory(home), `${id}.sock`);
const endpointFile = (home: string, id: string): string => join(runDirectory(home), `${id}.json`);
const draftFile = (home: string, id: string): string => `${endpointFile(home, id)}.tmp`;

/** Hosts come and go while their folder is being read. */
function unlessMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

function readEndpoints(home: string, names: RegExp): (BridgeEndpoint & { mark: string })[] {
  return (unlessMissing(() => readdirSync(runDirectory(home))) ?? []).flatMap((name) => {
    const id = names.exec(name)?.[1];
    const text = id && unlessMissing(() => readFileSync(join(runDirectory(home), name), 'utf8'));
    const endpoint = text && endpointSchema.safeParse(parseJson(text)).data;
    return id && endpoint ? [{ id, ...endpoint }] : [];
  });
}

/** The hosts that are running for this home: one for each browser profile. */
export function findBridges(home: string): BridgeEndpoint[] {
  return readEndpoints(home, PUBLISHED).filter(isRunning);
}

/** Comes before the socket, so that a sweep can tell whose that is, whenever its host was killed. */
export function draftEndpoint(home: string, { id, ...endpoint }: BridgeEndpoint): void {
  const text = JSON.stringify({ ...endpoint, mark: markOf(endpoint.pid) });
  writeFileSync(draftFile(home, id), text, { mode: 0o600, flag: 'wx' });
}

/** Announces a host that is now listening. Brokers see the whole file or none of it. */
export function publishEndpoint(home: string, id: string): void {
  renameSync(draftFile(home, id), endpointFile(home, id));
}

export function removeEndpoint(home: string, id: string): void {
  for (const file of [socketFile, endpointFile, draftFile]) rmSync(file(home, id), { force: true });
}

/** Removes what hosts left behind when they were killed. */
export function sweepEndpoints(home: string): void {
  for (const endpoint of readEndpoints(home, PUBLISHED_OR_DRAFT))
    if (!isRunning(endpoint)) removeEndpoint(home, endpoint.id);
}
