import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { judgeManifest } from './manifest.js';

const ours = { name: 'host', path: '/home/玄関/host', allowed_origins: ['chrome-extension://a/'] };

test.each([
  ['ok', JSON.stringify(ours, null, '\t').replaceAll('\n', '\r\n')],
  ['ok', JSON.stringify(ours).replaceAll('/', '\\/').replace('玄', '\\u7384')],
  ['altered', JSON.stringify({ ...ours, allowed_origins: ['chrome-extension://a/', 'chrome-extension://b/'] })],
  ['altered', ''],
  ['foreign', JSON.stringify({ ...ours, path: '/opt/wrapper', description: ours.path })],
  ['missing', undefined],
])('%s: %j', (state, text) => expect(judgeManifest(text, ours)).toBe(state));

test('a manifest that starts another program is never ours, and no other change passes as intact', async () => {
  const key = fc.constantFrom('name', 'path', 'allowed_origins', 'description');
  const property = fc.property(key, fc.oneof(fc.string(), fc.jsonValue()), fc.json(), (key, value, anything) => {
    const state = key === 'path' && typeof value === 'string' ? 'foreign' : 'altered';
    fc.pre(value !== ours[key]);
    expect(judgeManifest(JSON.stringify({ ...ours, [key]: value }), ours)).toBe(state);
    expect(judgeManifest(anything, ours)).not.toBe('ok');
  });
  await fc.assert(property, runs(200));
});
