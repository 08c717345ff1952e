import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { readBrokerLine } from './connection.js';
import { createLineSplitter, type Line } from './lines.js';
import { createPacer } from './rate.js';

test('lines survive any chunking, and one past the limit costs only itself', async () => {
  const text = fc.string({ unit: 'binary', maxLength: 30 }).map((line) => line.replaceAll('\n', ''));
  await fc.assert(
    fc.property(fc.array(text), fc.integer({ min: 1, max: 40 }), fc.nat(60), (lines, step, limit) => {
      const bytes = Buffer.from(lines.map((line) => `${line}\n`).join(''));
      const splitter = createLineSplitter();
      const read: Line[] = [];
      for (let at = 0; at < bytes.length; at += step) {
        splitter.push(bytes.subarray(at, at + step));
        for (let line = splitter.next(limit); line; line = splitter.next(limit)) read.push(line);
      }
      expect(read).toEqual(
        lines.map((line) =>
          Buffer.byteLength(line) > limit ? { oversized: true, head: expect.any(String), tail: line } : { text: line },
        ),
      );
    }),
    runs(300),
  );
});

test('no stray text or control frame is taken for a frame', async () => {
  const control = fc.constant('{"type":"control","id":1,"op":"kill_engage","params":{}}');
  await fc.assert(
    fc.property(fc.oneof(fc.string(), fc.json(), control), (text) => {
      expect(readBrokerLine({ text })).toMatchObject({
        answer: { type: 'fault', error: { code: 'INVALID_ARGUMENT' } },
      });
    }),
    runs(300),
  );
});

test('the pacer lets a burst through, and then never more than the rate', async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(30), { minLength: 1, maxLength: 80, size: 'max' }), (gaps) => {
      const pace = createPacer(5, 100);
      let now = 0;
      const waits: number[] = [];
      const times = gaps.map((gap) => {
        waits.push(pace(now + gap));
        now += gap + (waits.at(-1) as number);
        return now;
      });
      expect(waits.slice(0, 5).every((wait) => wait === 0)).toBe(true);
      expect(Math.max(...waits)).toBeLessThanOrEqual(10);
      for (const [from, start] of times.entries()) {
        expect(times.slice(from).every((time, count) => count + 1 <= 5 + (time - start) / 10)).toBe(true);
      }
    }),
    runs(200),
  );
});
