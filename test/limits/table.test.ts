import { readFileSync } from 'node:fs';
import { LIMITS } from '@genkan/core';
import { expect, test } from 'vitest';

const UNITS = { '': 1, KiB: 1024, MiB: 1024 * 1024, s: 1000, min: 60_000 };

test('docs/limits.md has each limit once, with its value', () => {
  const page = readFileSync(new URL('../../docs/limits.md', import.meta.url), 'utf8');
  const rows = [...page.matchAll(/^\| `(\w+)` +\| ([\d,]+) ?(\w*) +\|/gm)].map(([, name, number, unit]) => [
    name,
    Number(number.replaceAll(',', '')) * UNITS[unit],
  ]);
  expect(rows.sort()).toEqual(Object.entries(LIMITS).sort());
});
