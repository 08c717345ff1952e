import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { output, programFolder } from './programs.js';

const folder = programFolder();
const entry = folder.write(
  'agent.js',
  `import { attestSelf, createBroker, openTrustStore } from '@genkan/node';
  (async () => {
    await openTrustStore().restrict({ type: 'kill' });
    const { content } = await (await createBroker()).session().dispatch('tab_list');
    console.log((await attestSelf()).program.script, content[0].text);
  })();`,
);

test.each([
  ['esm', 'agent.mjs'],
  ['cjs', 'agent.cjs'],
] as const)('Genkan works inside an %s bundle made with no options for it', async (format, name) => {
  const outfile = join(folder.path, name);
  await build({ entryPoints: [entry], outfile, format, bundle: true, platform: 'node', logLevel: 'silent' });
  const env = { GENKAN_HOME: join(folder.path, format) };
  expect(await output(process.execPath, [outfile], { env })).toContain(
    `${outfile} BRIDGE_KILLED: The kill switch is on.`,
  );
});
