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

const ENDPOINT_FILE = /^([\da-f]{12})\.json$/;
const endpointSchema = z.object({
  pid: z.int().min(1),
  mark: z.string(),
  extensionId: z.string(),
  secret: z.string().min(64),
});

export const socketFile = (home: string, id: string): string => join(runDirectory(home), `${id}.sock`);
const endpointFile = (home: string, id: string): string => join(runDirectory(home), `${id}.json`);

/** Hosts come and go while their folder is being read. */
function unlessMissing<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'ENOENT') return undefined;
    throw error;
  }
}

function readEndpoints(home: string): (BridgeEndpoint & { mark: string })[] {
  return (unlessMissing(() => readdirSync(runDirectory(home))) ?? []).flatMap((name) => {
    const id = ENDPOINT_FILE.exec(name)?.[1];
    const text = id && unlessMissing(() => readFileSync(endpointFile(home, id), 'utf8'));
    const endpoint = text && endpointSchema.safeParse(parseJson(text)).data;
    return id && endpoint ? [{ id, ...endpoint }] : [];
  });
}

/** The hosts that are running for this home: one for each browser profile. */
export function findBridges(home: string): BridgeEndpoint[] {
  return readEndpoints(home).filter(isRunning);
}

/** Announces a host that is already listening. Brokers see the whole file or none of it. */
export function publishEndpoint(home: string, { id, ...endpoint }: BridgeEndpoint): void {
  const draft = `${endpointFile(home, id)}.new`;
  writeFileSync(draft, JSON.stringify({ ...endpoint, mark: markOf(endpoint.pid) }), { mode: 0o600, flag: 'wx' });
  renameSync(draft, endpointFile(home, id));
}

export function removeEndpoint(home: string, id: string): void {
  for (const file of [endpointFile(home, id), socketFile(home, id)]) rmSync(file, { force: true });
}

/** Removes what hosts left behind when they were killed. */
export function sweepEndpoints(home: string): void {
  for (const endpoint of readEndpoints(home)) if (!isRunning(endpoint)) removeEndpoint(home, endpoint.id);
}
