import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { anchorFor, attestSelf } from '@genkan/node';
import { expect, test } from 'vitest';
import { matchesAnchor } from '../../packages/node/src/attest/anchor.js';
import { output, programFolder } from './programs.js';

const folder = programFolder();
const home = JSON.stringify(folder.path);
const child = folder.write(
  'child.mjs',
  `#!/usr/bin/env node
  import { attestParent } from '@genkan/node';
  console.log(JSON.stringify(await attestParent({ home: ${home} })));`,
);
chmodSync(child, 0o755);

/** Prints how a program sees itself, and how its child sees it. */
const compare = (before = '', after = '') => `(async () => {
  const { attestSelf } = await import('@genkan/node');
  const { execFileSync } = await import('node:child_process');
  ${before};
  const self = await attestSelf({ home: ${home} });
  ${after};
  const seen = JSON.parse(execFileSync(process.execPath, [${JSON.stringify(child)}]));
  console.log('RESULT', JSON.stringify({ self, seen }));
})()`;

test.each([
  ['a script', ['plain.mjs'], compare()],
  ['a script that changes folder', ['moving.mjs'], compare('', "process.chdir('/')")],
  ['a script that sets its title', ['titled.mjs'], compare("process.title = 'my agent'")],
  ['node --test', ['--test', 'a.test.mjs'], compare()],
  ['node -e', ['-e', compare()], undefined],
])('%s has one anchor as itself and as a parent', async (_, args, source) => {
  if (source) folder.write(args.at(-1) as string, source);
  const text = await output(process.execPath, args, { cwd: folder.path, env: { PWD: folder.path } });
  const { self, seen } = JSON.parse(text.match(/RESULT (.*)/)?.[1] ?? '');
  expect(anchorFor(self).grade).toBe('script');
  expect(matchesAnchor(anchorFor(self), seen)).toBe(true);
  expect(matchesAnchor(anchorFor(self), await attestSelf({ home: folder.path }))).toBe(false);
});

test('a socket names this test through npx and its shell', async () => {
  const project = join(folder.path, 'project');
  mkdirSync(join(project, 'node_modules/.bin'), { recursive: true });
  writeFileSync(join(project, 'node_modules/.bin/child'), `#!/bin/sh\n"${process.execPath}" "${child}"\n`, {
    mode: 0o755,
  });
  const seen = JSON.parse(await output('npx', ['--no', 'child'], { cwd: project }));
  expect(seen).toEqual(await attestSelf({ home: folder.path }));
});

test('a pipe names a Python script through a shell', async () => {
  const script = folder.write(
    'agent.py',
    `import subprocess, sys\nsubprocess.run('"%s" "%s"; true' % tuple(sys.argv[1:]), shell=True, input=b'')`,
  );
  const seen = JSON.parse(await output('python3', [script, process.execPath, child]));
  expect(anchorFor(seen)).toMatchObject({ grade: 'script', path: expect.stringContaining('python'), script });
});

test('a native program is known by its path', async () => {
  // Like an agent, awk starts its command on a pipe.
  const seen = JSON.parse(await output('awk', [`BEGIN { printf "" | "${process.execPath} ${child}" }`]));
  expect(anchorFor(seen)).toMatchObject({ grade: 'path', path: expect.stringContaining('awk') });
});
