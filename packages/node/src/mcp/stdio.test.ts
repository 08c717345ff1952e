import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { createLineSplitter } from '../bridge/lines.js';
import { readMcpLine } from './stdio.js';

const id = fc.oneof(fc.integer(), fc.stringMatching(/^[\w-]{1,40}$/));

function read(text, maxBytes = Number.POSITIVE_INFINITY) {
  const lines = createLineSplitter();
  lines.push(Buffer.from(`${text}\n`));
  return readMcpLine(lines.next(maxBytes));
}

test('a line that is no message gets the error of its kind, under its id if it has one', async () => {
  const property = fc.property(id, fc.jsonValue(), (id, jsonrpc) => {
    fc.pre(jsonrpc !== '2.0');
    const text = JSON.stringify({ jsonrpc, id, method: 'ping' });
    expect(read(text)).toMatchObject({ id, error: { code: -32600 } });
    expect(read(text.slice(0, -1))).toMatchObject({ id: null, error: { code: -32700 } });
  });
  await fc.assert(property, runs(200));
});

test('an oversized request is refused under its own id, and never under one from its arguments', async () => {
  const place = fc.constantFrom('first', 'last', 'nowhere');
  const property = fc.property(id, id, place, (id, decoy, place) => {
    const params = { id: decoy, text: `${'x'.repeat(1000)}","id":7}`, arguments: { id: decoy } };
    const request = { ...(place === 'first' && { id }), method: 'tools/call', params, ...(place === 'last' && { id }) };
    expect(read(JSON.stringify(request), 1000)).toMatchObject({
      id: place === 'nowhere' ? null : id,
      error: { message: expect.stringMatching(/^TOO_LARGE/) },
    });
  });
  await fc.assert(property, runs(200));
});
