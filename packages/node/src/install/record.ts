import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { GenkanError } from '@genkan/core';
import { z } from 'zod';
import { sha256 } from '../attest/sha256.js';
import { writePrivateFile } from '../trust/private-file.js';
import { readText } from './files.js';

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
  return sha256(await readFile(program));
}

/**
 * Reads a home's installation record, which is `undefined` until `installHost` has run.
 * @throws `NOT_CONNECTED` if the record is damaged.
 */
export async function readInstallation(home: string): Promise<Installation | undefined> {
  const path = installationPath(home);
  try {
    const text = await readText(path);
    return text === undefined ? undefined : installationSchema.parse(JSON.parse(text));
  } catch (cause) {
    const hint = 'Run `genkan doctor --fix`.';
    throw new GenkanError('NOT_CONNECTED', `${path} is damaged or unreadable.`, hint, { cause });
  }
}

export function writeInstallation(home: string, installation: Installation): void {
  writePrivateFile(installationPath(home), `${JSON.stringify(installation, null, 2)}\n`);
}
