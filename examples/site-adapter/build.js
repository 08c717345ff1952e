import { buildExtension } from '@genkan/extension-kit/build';
import { tools } from './tools.js';

console.log(
  await buildExtension({ name: 'Board adapter', tools, worker: 'worker.js', outDir: process.argv[2] ?? 'dist' }),
);
