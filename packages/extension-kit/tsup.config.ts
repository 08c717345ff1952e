import { cp, rm } from 'node:fs/promises';
import { build } from 'esbuild';
import { defineConfig } from 'tsup';

/** Prebuilt files that `buildExtension` copies beside the worker: `assets` always, and the sandbox's where a tool needs it. */
const ASSETS = {
  assets: {
    scripts: {
      engine: 'src/page/main.ts',
      offscreen: 'src/offscreen/main.ts',
      prompt: 'src/ui/prompt.tsx',
      popup: 'src/ui/popup.tsx',
      options: 'src/ui/options.tsx',
    },
    files: { '.': 'src/ui/static', 'offscreen.html': 'src/offscreen/offscreen.html' },
  },
  'sandbox-assets': {
    scripts: { sandbox: 'src/sandbox/frame.ts' },
    files: { '.': 'src/sandbox/static' },
  },
};

async function buildAssets(): Promise<void> {
  for (const [name, { scripts, files }] of Object.entries(ASSETS)) {
    const outdir = `dist/${name}`;
    await rm(outdir, { recursive: true, force: true });
    await build({
      entryPoints: scripts,
      outdir,
      bundle: true,
      format: 'iife',
      target: 'chrome140',
      minify: true,
    });
    for (const [to, from] of Object.entries(files)) await cp(from, `${outdir}/${to}`, { recursive: true });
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
