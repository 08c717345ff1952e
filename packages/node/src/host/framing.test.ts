import { LIMITS } from '@genkan/core';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { createFrameDecoder, encodeFrame } from './framing.js';

test('frames survive being cut anywhere', async () => {
  const values = fc.array(fc.array(fc.oneof(fc.jsonValue(), fc.string({ unit: 'binary' }))));
  await fc.assert(
    fc.property(values, fc.iterator(fc.integer({ min: 1, max: 40 }), { minLength: Infinity }), (frames, sizes) => {
      const decode = createFrameDecoder();
      const texts = [];
      let rest = Buffer.concat(frames.map(encodeFrame));
      while (rest.length > 0) {
        const size = sizes.next().value;
        texts.push(...decode(rest.subarray(0, size)));
        rest = rest.subarray(size);
      }
      expect(texts).toEqual(frames.map((frame) => JSON.stringify(frame)));
    }),
    runs(200, 3),
  );
});

test('too large a length is refused from its header alone', async () => {
  await fc.assert(
    fc.property(fc.integer({ min: LIMITS.frameFromBrowserBytes + 1, max: 2 ** 32 - 1 }), (length) => {
      const header = Buffer.alloc(4);
      header.writeUInt32LE(length);
      expect(() => [...createFrameDecoder()(header)]).toThrow(`claims ${length} bytes`);
    }),
    runs(200, 3),
  );
});

test('the largest frame from the browser arrives whole through small chunks', () => {
  const decode = createFrameDecoder();
  const header = Buffer.alloc(4);
  header.writeUInt32LE(LIMITS.frameFromBrowserBytes);
  const chunk = Buffer.alloc(4096, 'a');
  const texts = [...decode(header)];
  for (let sent = 0; sent < LIMITS.frameFromBrowserBytes; sent += chunk.length) texts.push(...decode(chunk));
  expect(texts.map(({ length }) => length)).toEqual([LIMITS.frameFromBrowserBytes]);
});

test('the limit on a frame to the browser counts bytes', () => {
  const text = '語'.repeat((LIMITS.frameToBrowserBytes - '[""]'.length) / 3);
  expect(encodeFrame([text]).readUInt32LE()).toBe(LIMITS.frameToBrowserBytes);
  expect(() => encodeFrame([`${text}a`])).toThrow('limit');
});
