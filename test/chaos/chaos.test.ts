import { expect, test } from 'vitest';
import { type Call, Judge } from './judge.js';
import { expectNone } from './leaks.js';
import { runChaos } from './run.js';

test.runIf(process.platform === 'linux')(
  'eight clients in two profiles come through every kind of fault',
  { timeout: 400_000 },
  async ({ annotate }) => {
    const judge = new Judge();
    await runChaos({ seed: 1, calls: 400, faults: 13 }, judge);
    const { report } = judge;
    if (!report.smallDisk) await annotate('No tmpfs could be mounted, so no disk was filled.');
    expect(report.violations).toEqual([]);
    expect(Object.keys(report.faultsByKind)).toHaveLength(report.smallDisk ? 13 : 12);
    expect(report.actions).toBeGreaterThan(0);
  },
);

const click: Call = {
  client: 'a',
  tool: 'page_click',
  tab: 't',
  action: 't b0',
  claimed: true,
  outcome: 'ok',
  began: 2,
  ended: 3,
};
const refused = (outcome: string) => ({ outcome, claimed: false });
const read = (tab: string) => ({ action: undefined, claimed: false, read: tab });
const stop = { from: 1, to: 4 };

test.for([
  ['a click', {}, [], ['t b0'], [], []],
  ['a click that was cut off', refused('CONNECTION_LOST'), [], [], ['t b0'], []],
  ["another client's stop", {}, [{ ...stop, client: 'b' }], ['t b0'], [], []],
  ['a replay', {}, [], ['t b0'], ['t b0'], [/^Run 2 times/]],
  ['a click in another tab', {}, [], ['u b0'], [], [/^Nobody asked/, /but not done/]],
  ['a read of another tab', read('u'), [], [], [], [/^Read the wrong tab/]],
  ['a hang', refused('HUNG'), [], [], [], [/^Hung/]],
  ['a hang until the deadline', refused('TIMEOUT'), [], [], [], [/^Hung/]],
  ['a crash', refused('CRASHED'), [], [], [], [/^A broker ended/]],
  ['a read during a stop', read('t'), [stop], [], [], [/^Served while stopped/]],
  ['a refusal that acted', refused('BRIDGE_KILLED'), [stop], ['t b0'], [], [/^Served while stopped/]],
  ['a refusal that acts afterwards', refused('BRIDGE_KILLED'), [stop], [], ['t b0'], [/^Acted late/]],
] as const)('the judge on %s', ([, change, stops, seenDuring, seenAfter, verdict]) => {
  const judge = new Judge();
  judge.stops.push(...stops);
  judge.expect('t b0');
  for (const action of seenDuring) judge.witness(action);
  judge.hear({ ...click, ...change });
  for (const action of seenAfter) judge.witness(action);
  expect(judge.report.violations).toEqual(verdict.map((line) => expect.stringMatching(line)));
});

test('what stays is a leak, and so is what cannot be looked for', async () => {
  const judge = new Judge();
  await expectNone({ judge }, 'nothing', () => []);
  await expectNone({ judge }, 'sockets', () => [7], 0);
  await expectNone({ judge }, 'debuggers', () => Promise.reject(new Error('no browser')), 0);
  expect(judge.report.violations).toEqual([
    'Leaked sockets: [7]',
    expect.stringMatching(/^Leaked debuggers.*no browser/),
  ]);
});
