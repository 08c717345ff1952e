import { rm } from 'node:fs/promises';
import { REFERENCE_EXTENSION } from '@genkan/core';
import { standardTools } from '@genkan/extension-kit';
import { buildExtension } from '@genkan/extension-kit/build';
import cli from '../package.json' with { type: 'json' };

await rm('dist/extension', { recursive: true, force: true });
await buildExtension({
  name: 'Genkan',
  description: cli.description,
  version: cli.version.replace(/-.*/, ''),
  key: REFERENCE_EXTENSION.key,
  tools: standardTools,
  worker: 'extension/worker.ts',
  outDir: 'dist/extension',
});
