import { mkdir, readFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { decodeText, isMissing, replaceFile } from '../trust/private-file.js';

/** A file's text, or `undefined` if there is no such file. */
export function readText(path: string): Promise<string | undefined> {
  return readFile(path).then(decodeText, (error) => {
    if (isMissing(error)) return undefined;
    throw error;
  });
}

/** Writes a file that a browser reads. Its folder may not be ours, and keeps its mode. */
export async function writeText(path: string, text: string, mode = 0o600): Promise<void> {
  await mkdir(dirname(path), { recursive: true, mode: 0o700 });
  replaceFile(path, text, mode);
}
