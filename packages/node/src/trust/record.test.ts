import { DEFAULT_POLICY } from '@genkan/core';
import { createKeyPair, keyId, relaxedFields } from '@genkan/core/protocol';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { anchorId, tokenAnchor } from '../attest/anchor.js';
import { applyGrant, signPolicy } from './grant.js';
import { effectivePolicy, emptyRecord, parseRecord } from './record.js';
import { applyRestriction } from './restrict.js';

const { publicKey, secretKey } = createKeyPair();
const key = { id: keyId(publicKey), publicKey, store: 'file' };
const anchor = tokenAnchor('a token of sixteen or more');
const extensionId = 'b'.repeat(32);
const paired = applyGrant(
  { ...emptyRecord(), key, extensions: [extensionId] },
  { type: 'client_pair', name: 'a', anchor },
);

const sites = fc.subarray(['https://a.test', 'https://b.test', 'https://c.test']);
const values = { boolean: fc.boolean(), number: fc.integer({ min: 100, max: 200_000 }), object: sites };
const patch = fc.record(
  Object.fromEntries(Object.entries(DEFAULT_POLICY).map(([field, value]) => [field, values[typeof value]])),
  { requiredKeys: [] },
);
const browser = fc.constantFrom('one', 'two');
const restriction = fc.oneof(
  fc.constantFrom(
    { type: 'kill' },
    { type: 'key_revoke' },
    { type: 'revoke_all' },
    { type: 'client_revoke', id: anchorId(anchor) },
    { type: 'extension_remove', id: extensionId },
  ),
  browser.map((id) => ({ type: 'browser_revoke', id })),
  fc.tuple(browser, fc.string()).map(([id, name]) => ({ type: 'browser_seen', id, extensionId, name })),
  fc.tuple(patch, fc.nat()).map(([all, n]) => ({
    type: 'policy_restrict',
    patch: Object.fromEntries(Object.entries(all).slice(n % 8, (n % 8) + 2)),
  })),
);

test('no run of free changes adds any power, or leaves a record that does not parse', async () => {
  await fc.assert(
    fc.property(patch, fc.boolean(), fc.array(restriction, { maxLength: 12 }), (granted, killed, changes) => {
      let record = signPolicy({ ...paired, killed }, granted, key, secretKey);
      for (const change of changes) {
        let next = record;
        try {
          next = applyRestriction(record, change);
        } catch (error) {
          expect(error.code).toMatch(/INVALID_ARGUMENT|BROWSER_NOT_FOUND/);
        }
        expect(relaxedFields(effectivePolicy(record), effectivePolicy(next))).toEqual([]);
        expect(next.killed).toBe(record.killed || change.type === 'kill');
        expect(record.clients).toEqual(expect.arrayContaining(next.clients));
        expect(record.extensions).toEqual(expect.arrayContaining(next.extensions));
        expect(new Set(next.browsers.map(({ label }) => label)).size).toBe(next.browsers.length);
        expect(parseRecord(JSON.stringify(next))).toEqual(next);
        record = next;
      }
    }),
    runs(200, 5),
  );
});

test('a record that is cut short, lacks a field or has an unknown one is refused', async () => {
  const text = JSON.stringify(paired);
  const fields = Object.keys(paired);
  const unknown = fc.string().filter((name) => !fields.includes(name) && name !== '__proto__');
  const broken = fc.oneof(
    fc.nat(text.length - 1).map((length) => text.slice(0, length)),
    fc.constantFrom(...fields).map((field) => JSON.stringify({ ...paired, [field]: undefined })),
    fc.tuple(unknown, fc.jsonValue()).map(([name, value]) => JSON.stringify({ ...paired, [name]: value })),
    fc
      .jsonValue()
      .filter((value) => typeof value !== 'boolean')
      .map((killed) => JSON.stringify({ ...paired, killed })),
    fc.json(),
  );
  await fc.assert(
    fc.property(broken, (candidate) => void expect(() => parseRecord(candidate)).toThrow()),
    runs(200, 5),
  );
});

test('throw-away profiles do not fill the record, or push out one with a passkey', () => {
  const credential = { id: 'AAAA', publicKey: 'AAAA', counter: 0, enrolledAt: new Date().toISOString() };
  let record = applyGrant(paired, { type: 'credential_add', browser: 'kept', extensionId, credential, firstUse: true });
  for (let n = 0; n < 100; n++) {
    record = applyRestriction(record, { type: 'browser_seen', id: `${n}`, extensionId, name: 'Chromium' });
  }
  expect(record.browsers).toHaveLength(33);
  expect(record.browsers[0].id).toBe('kept');
});
