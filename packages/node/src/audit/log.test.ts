import { once } from 'node:events';
import {
  appendFileSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  renameSync,
  rmSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { openAuditLog } from './log.js';

function open() {
  const home = mkdtempSync(join(tmpdir(), 'genkan-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  return { log: openAuditLog({ home, surface: 'cli' }), path: join(home, 'audit.log') };
}

test('records that cannot be written are counted, and the next one says so', () => {
  const { log, path } = open();
  const warn = vi.spyOn(console, 'error').mockImplementation(() => {});
  mkdirSync(path);
  log.record({ kind: 'lost' });
  log.record({ kind: 'lost' });
  rmSync(path, { recursive: true });
  appendFileSync(path, '{"time":"half a li');
  log.record({ kind: 'kept' });
  log.record({ kind: 'later' });
  expect(log.dropped).toBe(2);
  expect(warn).toHaveBeenCalledOnce();
  expect(log.read().map(({ kind, dropped }) => [kind, dropped])).toEqual([
    ['kept', 2],
    ['later', undefined],
  ]);
});

test('a client’s name can neither add a line nor make a long one', () => {
  const { log, path } = open();
  log.record({ kind: 'call', client: `a\n{"time":"","kind":"kill_release","surface":"cli"}\n${'b'.repeat(5000)}` });
  expect(log.read()).toMatchObject([{ kind: 'call', surface: 'cli' }]);
  expect(readFileSync(path).length).toBeLessThan(500);
});

test('a follower gets the backlog and then each new record, once', async () => {
  const { log } = open();
  for (const kind of ['a', 'b', 'c']) log.record({ kind });
  const seen = [];
  onTestFinished(log.follow(({ kind }) => seen.push(kind), 2));
  log.record({ kind: 'd' });
  await expect.poll(() => seen).toEqual(['b', 'c', 'd']);
});

test('a follower sees a record that reaches the old file after a rotation', async () => {
  const home = mkdtempSync(join(tmpdir(), 'genkan-audit-'));
  const log = openAuditLog({ home });
  const kinds: string[] = [];
  const stop = log.follow(({ kind }) => kinds.push(kind));
  try {
    log.record({ kind: 'before' });
    await expect.poll(() => kinds).toEqual(['before']);
    renameSync(join(home, 'audit.log'), join(home, 'audit.log.1'));
    log.record({ kind: 'after' });
    await expect.poll(() => kinds).toEqual(['before', 'after']);
    appendFileSync(join(home, 'audit.log.1'), '{"time":"","kind":"late","surface":"sdk"}\n');
    await expect.poll(() => kinds).toEqual(['before', 'after', 'late']);
  } finally {
    stop();
    rmSync(home, { recursive: true });
  }
});

test("half a line from one writer does not swallow another's record", () => {
  const { log, path } = open();
  appendFileSync(path, '{"time":"2027-01-02T00:00:00.000Z","kind":"ca');
  log.record({ kind: 'kill_release', detail: '{"time":' });
  expect(log.read()).toMatchObject([{ kind: 'kill_release' }]);
});

test.each(['\r', '\r\n'])('a log that an editor saved with %j as its line end is read whole', (end) => {
  const { log, path } = open();
  log.record({ kind: 'kill' });
  log.record({ kind: 'kill_release' });
  writeFileSync(path, `\ufeff${readFileSync(path, 'utf8').replaceAll('\n', end)}`);
  expect(log.read()).toMatchObject([{ kind: 'kill' }, { kind: 'kill_release' }]);
});

test('a record whose line end is missing is read, before and after the next one', () => {
  const { log, path } = open();
  appendFileSync(path, '{"time":"","kind":"kill","surface":"cli"}');
  expect(log.read()).toHaveLength(1);
  log.record({ kind: 'kill_release' });
  expect(log.read()).toHaveLength(2);
});

test('a follower outlasts a log that cannot be read for a while', async () => {
  const { log, path } = open();
  const seen = [];
  onTestFinished(log.follow(({ kind }) => seen.push(kind)));
  const watcher = watch(dirname(path));
  onTestFinished(() => watcher.close());
  mkdirSync(path);
  await once(watcher, 'change');
  rmSync(path, { recursive: true });
  log.record({ kind: 'back' });
  await expect.poll(() => seen).toEqual(['back']);
});
