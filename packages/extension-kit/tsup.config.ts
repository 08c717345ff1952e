import { existsSync } from 'node:fs';
import { cp, rm } from 'node:fs/promises';
import { build } from 'esbuild';
import { defineConfig } from 'tsup';

const ASSETS = 'dist/assets';

const SCRIPTS = {
  engine: 'src/page/main.ts',
  offscreen: 'src/offscreen/main.ts',
  prompt: 'src/ui/prompt.tsx',
  popup: 'src/ui/popup.tsx',
  options: 'src/ui/options.tsx',
};

const FILES = {
  '.': 'src/ui/static',
  'offscreen.html': 'src/offscreen/offscreen.html',
};

/** The files that are the same in every extension. `buildExtension` copies them beside the worker. */
async function buildAssets(): Promise<void> {
  await rm(ASSETS, { recursive: true, force: true });
  await build({
    entryPoints: Object.fromEntries(Object.entries(SCRIPTS).filter(([, file]) => existsSync(file))),
    outdir: ASSETS,
    bundle: true,
    format: 'iife',
    target: 'chrome135',
    minifySyntax: true,
    minifyWhitespace: true,
  });
  for (const [to, from] of Object.entries(FILES)) {
    if (existsSync(from)) await cp(from, `${ASSETS}/${to}`, { recursive: true });
  }
}

// A file a module, so that a consumer's bundler keeps only the modules that it uses.
export default defineConfig({
  entry: ['src/**/*.ts', '!src/**/*.test.ts', '!src/**/*.d.ts', '!src/ui/**'],
  bundle: false,
  format: 'esm',
  removeNodeProtocol: false,
  onSuccess: buildAssets,
});
