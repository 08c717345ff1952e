import { mkdtempSync, readdirSync, readFileSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { hashImage } from './image-hash.js';
import { sha256 } from './sha256.js';

test('a hash is cached until the file changes, even with its size and mtime kept', async () => {
  const home = mkdtempSync(join(tmpdir(), 'genkan-image-'));
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(home, { recursive: true });
  });
  const file = join(home, 'image');
  const write = (text: string) => {
    writeFileSync(file, text);
    utimesSync(file, 1, 1);
  };
  write('one');
  expect(await hashImage(file, file, home)).toBe(sha256('one'));
  expect(readdirSync(home)).toEqual(['image']);

  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  await hashImage(file, file, home);
  const entry = join(home, 'images', sha256(file));
  writeFileSync(entry, readFileSync(entry, 'utf8').replace(sha256('one'), sha256('cached')));
  expect(await hashImage(file, file, home)).toBe(sha256('cached'));

  await new Promise((resolve) => setTimeout(resolve, 20));
  write('two');
  expect(await hashImage(file, file, home)).toBe(sha256('two'));
});
