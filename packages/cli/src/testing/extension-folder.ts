import { createHash } from 'node:crypto';
import { readFile, realpath } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';

export interface ExtensionFolder {
  path: string;
  id: string;
  permissions: string[];
}

/** Reads a built extension. Chrome derives its id from the manifest's key, or without one from the folder's path. */
export async function readExtension(
  folder = fileURLToPath(new URL('extension', import.meta.url)),
): Promise<ExtensionFolder> {
  try {
    const path = await realpath(folder);
    const manifest = await readFile(join(path, 'manifest.json'), 'utf8');
    const { key, permissions = [] } = JSON.parse(manifest.trim()) as { key?: string; permissions?: string[] };
    const digest = createHash('sha256')
      .update(key ? Buffer.from(key, 'base64') : path)
      .digest('hex');
    const id = digest.slice(0, 32).replace(/./g, (digit) => 'abcdefghijklmnop'.charAt(Number.parseInt(digit, 16)));
    return { path, id, permissions };
  } catch (cause) {
    throw new Error(`${folder} holds no readable manifest.json. Give the folder that buildExtension wrote.`, { cause });
  }
}
