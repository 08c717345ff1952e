import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { parseJson } from '../bridge/lines.js';
import { isRunning, markOf } from '../bridge/process-mark.js';
import { runDirectory } from '../trust/home.js';
import { readPrivateFile, writePrivateFile } from '../trust/private-file.js';

const FILE_BYTES = 4096;

const statusSchema = z.object({
  id: z.string(),
  label: z.string(),
  extensionId: z.string(),
  /** The host's process. */
  pid: z.int().min(1),
  /** Whether the extension trusts this host's key. */
  pinned: z.boolean(),
  /** Whether the browser allows user scripts, or `null` if the extension has none. */
  userScripts: z.boolean().nullable(),
});

const fileSchema = statusSchema.extend({ mark: z.string() });

/** What a running browser last told its host. It is for reports, and decides nothing. */
export type ConnectedBrowser = z.infer<typeof statusSchema>;

const folderIn = (home: string): string => join(runDirectory(home), 'browsers');

/** The browsers whose hosts are running, including those that are unpinned or stopped by the kill switch. */
export function listConnectedBrowsers(home: string): ConnectedBrowser[] {
  if (!existsSync(folderIn(home))) return [];
  return readdirSync(folderIn(home)).flatMap((name) => {
    const [, pid, isDraft] = /^(\d+)\.json(\.tmp)?$/.exec(name) ?? [];
    if (!pid || (isDraft && markOf(Number(pid)))) return [];
    const path = join(folderIn(home), name);
    const file = fileSchema.safeParse(parseJson(readPrivateFile(path, FILE_BYTES) ?? '')).data;
    if (file && isRunning(file)) return [statusSchema.parse(file)];
    rmSync(path, { force: true });
    return [];
  });
}

/** Makes the function by which this process publishes its browser's status, or with `undefined` withdraws it. */
export function createStatusFile(home: string): (status: Omit<ConnectedBrowser, 'pid'> | undefined) => void {
  const path = join(folderIn(home), `${process.pid}.json`);
  const self = { pid: process.pid, mark: markOf(process.pid) };
  let published: string | undefined;
  return (status) => {
    const json = status && JSON.stringify({ ...status, ...self });
    if (json === published) return;
    try {
      // Listing sweeps away what killed hosts left behind.
      if (!published) listConnectedBrowsers(home);
      if (!json) rmSync(path, { force: true });
      else if (existsSync(home)) writePrivateFile(path, json, `${path}.tmp`);
      published = json;
    } catch (error) {
      console.error(`genkan: ${path} could not be updated: ${error}`);
    }
  };
}
