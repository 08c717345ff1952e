import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempDisposableSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.js';

const pages = execFileSync('git', ['ls-files', '*.md', ':!*.api.md'], { cwd: ROOT, encoding: 'utf8' })
  .trim()
  .split('\n')
  .map((name) => ({ name, text: readFileSync(join(ROOT, name), 'utf8') }));

test('every snippet compiles against the built packages', { timeout: 120_000 }, () => {
  // Inside the project, so that its packages resolve.
  mkdirSync(join(ROOT, 'temp'), { recursive: true });
  using folder = mkdtempDisposableSync(join(ROOT, 'temp', 'snippets-'));
  const files = pages.flatMap(({ name, text }) =>
    [...text.matchAll(/^```[jt]s\n(.*?)^```/gms)].map(([, code], index) => {
      const file = `${name.replaceAll('/', '-')}.${index}.mts`;
      writeFileSync(join(folder.path, file), code);
      return file;
    }),
  );
  const compilerOptions = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: 'NodeNext',
    target: 'ESNext',
    types: ['node', 'chrome'],
  };
  writeFileSync(join(folder.path, 'tsconfig.json'), JSON.stringify({ compilerOptions, files }));
  const { stdout, status } = spawnSync('npx', ['tsc', '-p', folder.path], { cwd: ROOT, encoding: 'utf8' });
  expect(files.length).toBeGreaterThan(10);
  expect({ stdout, status }).toEqual({ stdout: '', status: 0 });
});

test('every link leads to a file, and to a heading in it', () => {
  const slugs = (file) =>
    [...readFileSync(file, 'utf8').matchAll(/^#+ (.*)/gm)].map(([, title]) =>
      title
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-'),
    );
  const broken = pages.flatMap(({ name, text }) =>
    [...text.replace(/```.*?```|`[^`]*`/gs, '').matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)]
      .filter(([, path, heading]) => {
        const file = path ? join(ROOT, dirname(name), path) : join(ROOT, name);
        return !existsSync(file) || (heading && !slugs(file).includes(heading));
      })
      .map(([link]) => `${name}: ${link}`),
  );
  expect(broken).toEqual([]);
});
