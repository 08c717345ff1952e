import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { nativeHostName } from '@genkan/core/protocol';
import { parseJson } from '../bridge/lines.js';
import { readText, writeText } from './files.js';
import { launcherPath } from './launcher.js';
import { isRegistryKey, openRegistry } from './registry.js';

/** `altered` was edited or damaged. `foreign` starts something else, such as another home's launcher. */
export type ManifestState = 'ok' | 'missing' | 'altered' | 'foreign';

/** One extension's host manifest in one place. */
export interface HostManifest {
  state(): Promise<ManifestState>;
  write(): Promise<void>;
  remove(): Promise<void>;
}

/** Whose a manifest is, by the program that it starts. How its JSON is laid out makes no difference. */
export function judgeManifest(text: string | undefined, ours: { path: string }): ManifestState {
  if (text === undefined) return 'missing';
  const found = parseJson(text) as { path?: unknown } | null | undefined;
  if (isDeepStrictEqual(found, ours)) return 'ok';
  return typeof found?.path === 'string' && found.path !== ours.path ? 'foreign' : 'altered';
}

export function hostManifest(home: string, extensionId: string, place: string): HostManifest {
  const name = nativeHostName(extensionId);
  const launcher = launcherPath(home);
  const content = {
    name,
    description: 'Genkan native host',
    path: launcher,
    type: 'stdio',
    allowed_origins: [`chrome-extension://${extensionId}/`],
  };
  const text = `${JSON.stringify(content, null, 2)}\n`;

  const inFolder = (path: string): HostManifest => ({
    state: async () => judgeManifest(await readText(path), content),
    write: () => writeText(path, text),
    remove: () => rm(path, { force: true }),
  });
  if (!isRegistryKey(place)) return inFolder(join(place, `${name}.json`));

  const key = `${place}\\${name}`;
  const path = join(dirname(launcher), `${name}.json`);
  const file = inFolder(path);
  return {
    async state() {
      const named = (await openRegistry()).get(key);
      if (named !== path) return named === undefined ? 'missing' : 'foreign';
      return (await file.state()) === 'ok' ? 'ok' : 'altered';
    },
    async write() {
      await file.write();
      (await openRegistry()).set(key, path);
    },
    async remove() {
      (await openRegistry()).remove(key);
      await file.remove();
    },
  };
}
