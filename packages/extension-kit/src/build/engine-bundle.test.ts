import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';

test('the page engine, which every approved page must parse, holds no library', async () => {
  const entryPoints = [join(import.meta.dirname, '../page/main.ts')];
  const { metafile } = await build({ entryPoints, bundle: true, write: false, metafile: true });
  const used = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
  expect(used).toContainEqual(expect.stringContaining('limits'));
  expect(used.filter((path) => path.includes('node_modules'))).toEqual([]);
});
