import { mkdirSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { createStatusFile, listConnectedBrowsers } from './status.js';

const status = { id: 'b', label: 'Chromium', extensionId: 'x', pinned: true, userScripts: null };

function open() {
  const home = mkdtempSync(join(tmpdir(), 'genkan-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const folder = join(home, 'run', 'browsers');
  mkdirSync(folder, { recursive: true });
  return { home, folder };
}

test("what dead hosts left is swept, and a live one's draft is neither listed nor swept", () => {
  const { home, folder } = open();
  const live = `${process.pid}.json.tmp`;
  for (const draft of [live, `${2 ** 30}.json.tmp`]) writeFileSync(join(folder, draft), '');
  writeFileSync(join(folder, `${process.pid}.json`), JSON.stringify({ ...status, pid: process.pid, mark: 'earlier' }));
  expect([listConnectedBrowsers(home), readdirSync(folder)]).toEqual([[], [live]]);
});

test('a status that could not be written is written the next time', () => {
  const { home, folder } = open();
  vi.spyOn(console, 'error').mockImplementation(() => {});
  const publish = createStatusFile(home);
  const obstacle = join(folder, `${process.pid}.json.tmp`);
  mkdirSync(obstacle);
  publish(status);
  expect(listConnectedBrowsers(home)).toEqual([]);
  rmSync(obstacle, { recursive: true });
  publish(status);
  expect(listConnectedBrowsers(home)).toEqual([{ ...status, pid: process.pid }]);
});
