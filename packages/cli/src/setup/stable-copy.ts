import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { GenkanError } from '@genkan/core';
import { installHost } from '@genkan/node';
import type { Installation } from '@genkan/node/admin';
import { VERSION } from '../version.js';

/** All that the program does not hold in its own files. */
const NATIVE_MODULES = ['koffi', '@napi-rs/keyring'];
const ENTRY = 'genkan.js';

/** The copy that outlives npx's cache and upgrades of the package. */
export const appFolder = (home: string): string => join(home, 'app');
export const appProgram = (home: string): string => join(appFolder(home), ENTRY);
export const appExtension = (home: string): string => join(appFolder(home), 'extension');

/** Marks the folder as ours, so that nobody's own files are ever pruned or uninstalled. */
const MARK = '.genkan';
const markPath = (home: string): string => join(appFolder(home), MARK);
export const isStableCopy = (home: string): boolean => existsSync(markPath(home));

/** The program that is running now. Its chunks all lie beside it. */
export const runningProgram = (): string => fileURLToPath(new URL(ENTRY, import.meta.url));

function filesIn(folder: string): string[] {
  return readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((name) =>
    statSync(join(folder, name)).isFile(),
  );
}

function findPackage(name: string, from: string): string | undefined {
  const folders = createRequire(from).resolve.paths(name) ?? [];
  return folders.map((folder) => join(folder, name)).find((folder) => existsSync(join(folder, 'package.json')));
}

/** Each file of the copy, with where it comes from. */
function listSources(): Map<string, string> {
  const source = dirname(runningProgram());
  const sources = new Map<string, string>();
  function addFolder(folder: string, target: string): void {
    for (const name of filesIn(folder)) sources.set(join(target, name), join(folder, name));
  }
  function addPackage(name: string, from: string): boolean {
    const folder = findPackage(name, from);
    if (!folder) return false;
    addFolder(folder, join('node_modules', name));
    // Its binaries are optional packages, of which only this platform's is installed.
    const manifest = createRequire(from).resolve(join(folder, 'package.json'));
    const { optionalDependencies = {} } = JSON.parse(readFileSync(manifest, 'utf8'));
    for (const binary of Object.keys(optionalDependencies)) addPackage(binary, manifest);
    return true;
  }

  const missing = NATIVE_MODULES.find((name) => !addPackage(name, runningProgram()));
  if (missing || !existsSync(join(source, 'extension', 'manifest.json'))) {
    throw new GenkanError(
      'EXECUTION_FAILED',
      `The copy of Genkan in ${source} lacks ${missing ?? 'its extension'}.`,
      'Install the genkan package again, and run this command from there.',
    );
  }
  addFolder(join(source, 'extension'), 'extension');
  // The entry comes last, so that it never names a chunk that is not there yet.
  const chunks = readdirSync(source).filter((name) => name.endsWith('.js') && ![ENTRY, 'testing.js'].includes(name));
  for (const name of [...chunks, ENTRY]) sources.set(name, join(source, name));
  return sources;
}

/** Writes a file unless it is right already, and says whether it did. Windows cannot replace a module that is in use. */
function place(path: string, content: Buffer): boolean {
  if (existsSync(path) && readFileSync(path).equals(content)) return false;
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const draft = `${path}.${randomUUID()}`;
  writeFileSync(draft, content, { mode: path.endsWith(ENTRY) ? 0o700 : 0o600 });
  renameSync(draft, path);
  return true;
}

/** Brings the stable copy level with the running program, and says whether an earlier copy had to change. */
function copyProgram(home: string): boolean {
  const folder = appFolder(home);
  if (existsSync(folder) && readdirSync(folder).length && !isStableCopy(home)) {
    const hint = 'Move it away, or set GENKAN_HOME to another folder.';
    throw new GenkanError('INVALID_ARGUMENT', `${folder} holds files that are not Genkan's.`, hint);
  }
  const existed = existsSync(appProgram(home));
  const sources = listSources();
  const manifest = JSON.stringify({ name: 'genkan', version: VERSION, type: 'module', private: true });
  place(markPath(home), Buffer.alloc(0));
  let changed = place(join(folder, 'package.json'), Buffer.from(manifest));
  for (const [name, source] of sources) changed = place(join(folder, name), readFileSync(source)) || changed;
  for (const name of filesIn(folder)) {
    if (!sources.has(name) && !['package.json', MARK].includes(name)) rmSync(join(folder, name));
  }
  return existed && changed;
}

/** Copies the running program to the stable folder, and makes that copy, on this Node, the native host. */
export async function installProgram(home: string): Promise<{ installation: Installation; upgraded: boolean }> {
  const upgraded = copyProgram(home);
  return { installation: await installHost({ home, program: appProgram(home) }), upgraded };
}

/** Removes the stable copy, if the folder is ours. The mark goes last, so that a failed attempt can be repeated. */
export function removeProgram(home: string): void {
  if (!isStableCopy(home)) return;
  const folder = appFolder(home);
  try {
    for (const name of readdirSync(folder)) if (name !== MARK) rmSync(join(folder, name), { recursive: true });
    rmSync(folder, { recursive: true });
  } catch (cause) {
    const message = `${folder} could not be removed: ${GenkanError.wrap(cause).message}`;
    throw new GenkanError('EXECUTION_FAILED', message, 'Close your browser and agents, and try again.', { cause });
  }
}
