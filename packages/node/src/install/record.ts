import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { z } from 'zod';
import { readJson, replaceFile } from './files.js';

const installationSchema = z.strictObject({
  version: z.literal(1),
  runtime: z.string().min(1),
  program: z.string().min(1),
  digest: z.string().length(64),
});

/** What the browser starts as the native host. Brokers measure the host against it. */
export interface Installation {
  version: 1;
  /** The real path of Node. */
  runtime: string;
  /** The real path of the script that Node runs. */
  program: string;
  /** The script's {@link programDigest} when it was installed. */
  digest: string;
}

export const installationPath = (home: string): string => join(home, 'installation.json');

/** The SHA-256 of a program's entry file, in hex. Copies of one build share it, wherever they lie. */
export async function programDigest(program: string): Promise<string> {
  return createHash('sha256')
    .update(await readFile(program))
    .digest('hex');
}

/**
 * Reads a home's installation record, which is `undefined` until {@link installHost} has run.
 * @throws `NOT_CONNECTED` if the record is damaged.
 */
export function readInstallation(home: string): Promise<Installation | undefined> {
  return readJson(installationPath(home), installationSchema);
}

export function writeInstallation(home: string, installation: Installation): Promise<void> {
  return replaceFile(installationPath(home), `${JSON.stringify(installation, null, 2)}\n`);
}
