import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { showPage } from './describe.js';

const APPROVED = 'https://approved.test';
const kit = {
  levelOf: (origin?: string) => (origin === APPROVED ? ('read' as const) : undefined),
  secrets: () => ['open sesame'],
};

test('of an unapproved page, nothing but the origin or scheme is shown', async () => {
  const places = fc.constantFrom(
    ['https://other.test/', 'https://other.test'],
    [`${APPROVED}.other.test/`, `${APPROVED}.other.test`],
    [`${APPROVED}:8443/`, `${APPROVED}:8443`],
    [`${APPROVED}@other.test/`, 'https://other.test'],
    [`blob:${APPROVED}/`, 'blob:'],
    ['data:text/html,', 'data:'],
    ['file:///', 'file:'],
  );
  await fc.assert(
    fc.property(places, fc.string(), fc.string(), ([start, shown], rest, title) => {
      expect(showPage(kit, { url: start + rest, title })).toEqual({ url: shown });
    }),
    runs(100, 5),
  );
});

test('a title is masked before it is cut', () => {
  const { title } = showPage(kit, { url: APPROVED, title: `${'x '.repeat(56)}open sesame and more` });
  expect(title).toMatch(/\[masked\]…$/);
});
