import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { isInterpreter, scriptOf } from './script.js';

const folder = realpathSync(mkdtempSync(join(tmpdir(), 'genkan-script-')));
const agent = join(folder, 'agent.js');
writeFileSync(agent, '');
writeFileSync(join(folder, 'other.js'), '');
afterAll(() => rmSync(folder, { recursive: true }));

const script = (line: string) => scriptOf(`/usr/bin/${line.split(' ')[0]}`, line.split(' '), [folder]);

test.each([
  'node agent.js',
  'node ./agent.js --eval other.js',
  'node --no-warnings --max-old-space-size=99 --conditions other.js -- agent.js',
  'python3.12 -u -W ignore agent.js',
  'bash -e -o pipefail agent.js',
  'bash -euo pipefail agent.js',
  'python3 -uXutf8 agent.js',
  'deno run -A agent.js',
])('%s runs the file', (line) => expect(script(line)).toBe(agent));

test.each(['node', 'node -i', 'node - agent.js', 'bash -l', 'python3 -'])('%s is bare', (line) =>
  expect(script(line)).toBeUndefined(),
);

test('a login shell is bare', () => expect(scriptOf('/bin/zsh', ['-zsh'], [])).toBeUndefined());

test.each([
  ['node -e a', 'node -e b'],
  ['node -p -e a', 'node -p -e b'],
  ['python3 -uc a', 'python3 -uc b'],
  ['python3 -m a', 'python3 -m b'],
  ['python3 -ma agent.js', 'python3 -mb agent.js'],
  ['python3 -ca agent.js', 'python3 -cb agent.js'],
  ['sh -ce a', 'sh -ce b'],
  ['node agent.js', 'node -r other.js agent.js'],
  ['node --import=a agent.js', 'node --import=b agent.js'],
  ['node --unheard-of value agent.js', 'node --unheard-of value other.js'],
])('%s is not %s', (one, other) => {
  expect(script(one)).toBeDefined();
  expect(script(one)).not.toBe(script(other));
});

test("one project's `python -m app.main` is not another's", () => {
  const [one, other] = ['one/app/main.py', 'other/app/main/__main__.py'].map((name) => join(folder, name));
  for (const path of [one, other]) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, '');
  }
  const from = (project) => scriptOf('/usr/bin/python3', ['python3', '-m', 'app.main'], [join(folder, project)]);
  expect(['one', 'other', 'installed'].map(from)).toEqual([one, other, 'module app.main']);
});

test('inline code is not stored', () => expect(script('node -e hunter2')).not.toContain('hunter2'));

test('a title stands in for the command line that it erased', () => {
  expect(scriptOf('/usr/bin/node', ['node (vitest 1)', '', ''], [])).toBe('titled node (vitest 1)');
});

test('a script is still found after a change of folder', () => {
  expect(scriptOf('/usr/bin/node', ['node', 'agent.js'], ['/', folder])).toBe(agent);
});

test('interpreters are known by any of their usual names', () => {
  const names = [
    '/bin/node-22',
    '/bin/python3.13t',
    'C:\\Py\\Python.EXE',
    'C:\\Windows\\cmd.exe',
    '/bin/nodemon',
    '/opt/code',
  ];
  expect(names.map(isInterpreter)).toEqual([true, true, true, true, false, false]);
});
