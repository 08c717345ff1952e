import { rm } from 'node:fs/promises';
import { REFERENCE_EXTENSION } from '@genkan/core';
import { buildExtension } from '@genkan/extension-kit/build';
import cli from '../package.json' with { type: 'json' };
import { tools } from './tools.js';

await rm('dist/extension', { recursive: true, force: true });
await buildExtension({
  name: 'Genkan',
  description: cli.description,
  version: cli.version.replace(/-.*/, ''),
  key: REFERENCE_EXTENSION.key,
  tools,
  worker: 'extension/worker.js',
  outDir: 'dist/extension',
});
