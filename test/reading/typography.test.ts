import { expect, test } from 'vitest';
import { setUpReader } from './reader.js';

const reader = setUpReader();

test('a number is read as a person would read it', async () => {
  const cases = [
    ['<del><span>$</span>20</del><ins>$10</ins>', '~~$20~~$10'],
    ['<span style="text-decoration:line-through"><b>50</b> €</span> 40 €', '~~50 €~~ 40 €'],
    ['<s style="opacity:0">1</s><s style="text-decoration:none">Current</s>', 'Current'],
    ['$12<sup>99</sup>', '$12^99'],
    [
      `<span style="display:flex;align-items:start;font-size:28px"><span>$12<span style="position:absolute;opacity:0">.</span></span
        ><span style="font-size:13px">99</span></span>`,
      /^\$12\s?\^99$/,
    ],
    [`${'long '.repeat(70)}10<sup>-3</sup>`, /long 10\^-3$/],
    ['101<sub>2</sub> m<sup>2</sup> H<sub>2</sub>O', '101_2 m2 H2O'],
    ['<span>4</span><b>2</b> <b>7</b> <small>8</small>', '42 7 8'],
    [
      '<math><mfrac><mn>1</mn><mn>2</mn></mfrac><msup><mn>10</mn><mn>3</mn></msup></math>',
      /^\(1\)\/\(2\)\s?10\^\(3\)$/,
    ],
  ] as const;
  for (const [html, read] of cases) {
    const snapshot = await reader.snapshot(html);
    expect(snapshot, html).toEqual(typeof read === 'string' ? read : expect.stringMatching(read));
  }
});

test('a text is found without its marks', async () => {
  await reader.open('<p>Was <s>$50</s> now $12<sup>99</sup>');
  expect(await reader.mcp.ok('page_find', { text: 'Was $50 now' })).toContain('Was ~~$50~~ now $12^99');
  expect(await reader.mcp.ok('page_text')).toBe('Was ~~$50~~ now $12^99');
});

test('cells stay under their headings where others span rows or columns', async () => {
  const snapshot = await reader.snapshot(`<table><tr><th>Day<th>Payee<th>Out<th>In
    <tr><td rowspan=2>Mon<td>Rent<td rowspan=3>900<td>0<tr hidden><td>No<tr><td>Pay<td>5<tr><td colspan=2>Sum<td>5</table>`);
  expect(snapshot.split('\n')).toEqual([
    'Day | Payee | Out | In',
    'Mon | Rent | 900 | 0',
    '| Pay | | 5',
    'Sum | | | 5',
  ]);
  expect((await reader.mcp.ok('page_text')).split('\n').slice(2)).toEqual([
    '| Mon | Rent | 900 | 0 |',
    '| | Pay | | 5 |',
    '| Sum | | | 5 |',
  ]);
});
