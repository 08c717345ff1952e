import { expect, test } from 'vitest';
import { type Call, judge } from './judge.js';
import { runChaos } from './run.js';

test.runIf(process.platform === 'linux')(
  'eight clients in two profiles come through every kind of fault',
  { timeout: 300_000 },
  async ({ annotate }) => {
    const report = await runChaos({ seed: 1, calls: 400, faults: 12 });
    if (!report.smallDisk) await annotate('No tmpfs could be mounted, so no disk was filled.');
    expect(report.violations).toEqual([]);
    expect(Object.keys(report.faults)).toHaveLength(report.smallDisk ? 12 : 11);
    expect(report.actions).toBeGreaterThan(0);
  },
);

const click: Call = { client: 'a', tool: 'page_click', tab: 't', action: 't b0', outcome: 'ok', began: 2, ended: 3 };

test.for([
  ['a click', {}, [], ['t b0'], []],
  ['a click that was cut off', { outcome: 'CONNECTION_LOST' }, [], ['t b0'], []],
  ["another client's stop", {}, [{ client: 'b', from: 1, to: 4 }], ['t b0'], []],
  ['a replay', {}, [], ['t b0', 't b0'], [/^Run 2 times/]],
  ['a click in another tab', {}, [], ['u b0'], [/^Nobody asked/, /but not done/]],
  ['a read of another tab', { action: undefined, read: 'u' }, [], [], [/^Read the wrong tab/]],
  ['a hang', { outcome: 'HUNG' }, [], [], [/^Hung/]],
  ['a refusal that acted', { outcome: 'BRIDGE_KILLED' }, [{ from: 1, to: 4 }], ['t b0'], [/^Served while stopped/]],
] as const)('the judge on %s', ([, change, stops, log, verdict]) => {
  expect(judge([{ ...click, ...change }], stops, log)).toEqual(verdict.map((line) => expect.stringMatching(line)));
});
