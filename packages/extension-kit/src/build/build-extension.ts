import { cp, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { build } from 'esbuild';
import { buildManifest, LEAST_CHROME, type ManifestOptions, WORKER_FILE } from './manifest.js';

/** What to build, and where. */
export interface BuildOptions extends ManifestOptions {
  /** The service worker's source, in JavaScript or TypeScript: the file that calls `createBridge`. */
  worker: string;
  /** The folder to load in Chrome. It is created if need be. */
  outDir: string;
}

/**
 * Builds a complete extension: the worker in one file, the kit's screens and page engine, and the manifest.
 * @returns The absolute path of `outDir`.
 */
export async function buildExtension(options: BuildOptions): Promise<string> {
  const outDir = resolve(options.outDir);
  await build({
    entryPoints: [resolve(options.worker)],
    outfile: join(outDir, WORKER_FILE),
    bundle: true,
    format: 'esm',
    target: `chrome${LEAST_CHROME}`,
    logLevel: 'silent',
  });
  await cp(new URL('../assets', import.meta.url), outDir, { recursive: true });
  const manifest = buildManifest(options);
  if (manifest.sandbox) await cp(new URL('../sandbox-assets', import.meta.url), outDir, { recursive: true });
  await writeFile(join(outDir, 'manifest.json'), `${JSON.stringify(manifest, null, 2)}\n`);
  return outDir;
}
