import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { expect, test } from 'vitest';
import { ROOT } from '../support/paths.js';

const pages = execFileSync('git', ['ls-files', '*.md', ':!*.api.md'], { cwd: ROOT, encoding: 'utf8' })
  .trim()
  .split('\n')
  .map((name) => ({ name, text: readFileSync(join(ROOT, name), 'utf8') }));

test('every snippet compiles against the built packages', { timeout: 120_000 }, () => {
  const snippets = new Map(
    pages.flatMap(({ name, text }) =>
      [...text.matchAll(/^```[jt]s\n(.*?)^```/gms)].map(([, code], index) => [
        join(ROOT, `${name.replaceAll('/', '-')}.${index}.mts`),
        code,
      ]),
    ),
  );
  const options = {
    strict: true,
    noEmit: true,
    skipLibCheck: true,
    module: ts.ModuleKind.NodeNext,
    target: ts.ScriptTarget.ESNext,
    types: ['node', 'chrome'],
  };
  const host = ts.createCompilerHost(options);
  host.readFile = (file) => snippets.get(file) ?? ts.sys.readFile(file);
  const program = ts.createProgram([...snippets.keys()], options, host);
  expect(snippets.size).toBeGreaterThan(10);
  expect(ts.formatDiagnostics(ts.getPreEmitDiagnostics(program), host)).toBe('');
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
