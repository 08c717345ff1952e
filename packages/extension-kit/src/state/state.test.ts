import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { readState } from './state.js';

const v1 = JSON.parse(readFileSync(new URL('./fixtures/v1.json', import.meta.url), 'utf8'));

test('version 1 opens whole', () => {
  expect(readState(v1)).toEqual({ state: v1, found: 'current' });
});

test('missing state trusts nothing', () => {
  expect(readState(undefined).state).toMatchObject({ pin: null, clients: [], sites: {} });
});

test.each([null, 'text', {}, { ...v1, compromised: 'no' }, { ...v1, extra: 1 }])(
  'unparseable state is compromised, not clean: %#',
  (stored) => {
    expect(readState(stored)).toMatchObject({ found: 'damaged', state: { compromised: true, pin: null } });
  },
);

test('a newer version is told apart from damage', () => {
  expect(readState({ ...v1, version: 2 })).toMatchObject({ found: 'newer', state: { pin: null } });
});
