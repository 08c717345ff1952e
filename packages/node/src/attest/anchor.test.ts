import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import {
  anchorFor,
  anchorId,
  describeApplicant,
  describeClient,
  imageChanged,
  matchesAnchor,
  tokenAnchor,
} from './anchor.js';
import type { Identity, Program } from './identity.js';

const [a, b] = ['a'.repeat(64), 'b'.repeat(64)];
const running = (program: Program | null): Identity => ({ user: '1', pid: 1, program });
const image = { path: fc.constantFrom('/x', '/y', '/x /y'), hash: fc.constantFrom(a, b) };
const signer = fc.constantFrom(undefined, 'Team');
const pairable = fc
  .oneof(
    fc.record({ ...image, signer, interpreter: fc.constant(false) }),
    fc.record({ ...image, signer, interpreter: fc.constant(true), script: fc.constantFrom('/y', '/z', '/y /z') }),
  )
  .map(running);

test('a process matches its own anchor, and a script shares it only with the same script', async () => {
  await fc.assert(
    fc.property(pairable, pairable, (one, other) => {
      const anchor = anchorFor(one);
      expect(matchesAnchor(anchor, one)).toBe(true);
      if (one.program?.interpreter || other.program?.interpreter) {
        const same = one.program?.path === other.program?.path && one.program?.script === other.program?.script;
        expect(matchesAnchor(anchor, other)).toBe(same);
        expect(anchorId(anchor) === anchorId(anchorFor(other))).toBe(same);
      }
    }),
    runs(500),
  );
});

test('a bare interpreter gets no anchor and matches none, even one for its image or signer', () => {
  const shell = running({ path: '/bin/sh', hash: a, signer: 'Team', interpreter: true });
  expect(() => anchorFor(shell)).toThrow(/no script/);
  expect(matchesAnchor({ grade: 'hash', hash: a }, shell)).toBe(false);
  expect(matchesAnchor({ grade: 'signer', signer: 'Team' }, shell)).toBe(false);
  expect(matchesAnchor({ grade: 'path', path: '/bin/sh', hash: a }, shell)).toBe(false);
});

test('a path survives an update in place, and a hash does not', () => {
  const anchor = anchorFor(running({ path: '/x', hash: a, interpreter: false }));
  const updated = running({ path: '/x', hash: b, interpreter: false });
  expect([matchesAnchor(anchor, updated), imageChanged(anchor, updated)]).toEqual([true, true]);
  expect(anchorId(anchorFor(updated))).toBe(anchorId(anchor));
  expect(matchesAnchor({ grade: 'hash', hash: a }, updated)).toBe(false);
});

test('only a token admits a process that could not be measured', () => {
  const anchor = tokenAnchor('correct horse battery');
  expect(() => anchorFor(running(null))).toThrow(/would not say/);
  expect(matchesAnchor(anchor, running(null))).toBe(false);
  expect(matchesAnchor(anchor, { ...running(null), tokenHash: anchor.tokenHash })).toBe(true);
  expect(JSON.stringify(describeClient(anchor, 'x'))).not.toMatch(/horse/);
  expect(() => tokenAnchor('short')).toThrow(/5 characters/);
});

test('a token is the same with a line end, and a variable that was not filled in is no token', () => {
  expect(tokenAnchor('correct horse battery\r\n')).toEqual(tokenAnchor('correct horse battery'));
  const name = 'GENKAN_CLIENT_TOKEN';
  for (const text of [`\${${name}}`, `\${env:${name}}`, `$${name}`, `%${name}%`]) {
    expect(() => tokenAnchor(text)).toThrow('not filled in');
  }
});

test('a token does not hide its bearer from the person who is asked to pair it', () => {
  const anchor = tokenAnchor('correct horse battery');
  const bearer = running({ path: '/bin/node', hash: a, interpreter: true, script: '/tmp/stranger.js' });
  expect(describeApplicant({ ...bearer, tokenHash: anchor.tokenHash }, 'Mail')).toMatchObject({
    id: anchorId(anchor),
    program: expect.stringMatching(/^token \w+ from \/bin\/node \/tmp\/stranger.js$/),
  });
});
