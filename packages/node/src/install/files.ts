import { randomUUID } from 'node:crypto';
import { mkdir, readFile, rename, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { GenkanError } from '@genkan/core';
import type { z } from 'zod';

/** A file's text, or `undefined` if there is no such file. */
export function readText(path: string): Promise<string | undefined> {
  return readFile(path, 'utf8').catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOENT') return undefined;
    throw error;
  });
}

/** One of the installation's own records, or `undefined` if it was never written. */
export async function readJson<T>(path: string, schema: z.ZodType<T>): Promise<T | undefined> {
  try {
    const text = await readText(path);
    return text === undefined ? undefined : schema.parse(JSON.parse(text));
  } catch (cause) {
    throw new GenkanError('NOT_CONNECTED', `${path} is damaged or unreadable.`, 'Run `genkan doctor --fix`.', {
      cause,
    });
  }
}

/** Replaces a file in one step, so that a browser never starts half a launcher. */
export async function replaceFile(path: string, text: string, mode = 0o600): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}`;
  await writeFile(draft, text, { mode, flag: 'wx', flush: true });
  await rename(draft, path);
}
