import { DEFAULT_POLICY } from '@genkan/core';
import { restrictPolicy } from '@genkan/core/protocol';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { decide, effectOf } from './decide.js';
import { isOwnScreen } from './router.js';

const gates = (situation) =>
  ['read', 'ask', 'act']
    .map((level) => decide({ tool: 'tool', personsTab: false, policy: DEFAULT_POLICY, level, ...situation }))
    .join(' ');

test.each([
  [{ effect: 'read' }, 'free free free'],
  [{ effect: 'read', personsTab: true }, 'free free free'],
  [{ effect: 'navigate' }, 'free free free'],
  [{ effect: 'navigate', personsTab: true }, 'refuse confirm confirm'],
  [{ effect: 'act' }, 'refuse free free'],
  [{ effect: 'act', personsTab: true }, 'refuse confirm confirm'],
  [{ effect: 'commit' }, 'refuse confirm free'],
  [{ effect: 'close' }, 'refuse confirm free'],
  [{ effect: 'paste' }, 'refuse confirm confirm'],
  [{ effect: 'critical' }, 'refuse presence presence'],
  [{ effect: 'critical', policy: { ...DEFAULT_POLICY, presenceConfirm: false } }, 'refuse confirm confirm'],
  [{ effect: 'critical', policy: { ...DEFAULT_POLICY, confirmPageEval: false } }, 'refuse presence presence'],
  [
    { effect: 'critical', tool: 'page_eval', policy: { ...DEFAULT_POLICY, confirmPageEval: false } },
    'refuse free free',
  ],
  [{ effect: 'commit', policy: { ...DEFAULT_POLICY, confirmHighRiskClick: false } }, 'refuse free free'],
  [{ effect: 'close', policy: { ...DEFAULT_POLICY, confirmHighRiskClick: false } }, 'refuse confirm free'],
  [{ effect: 'close', policy: { ...DEFAULT_POLICY, confirmTabClose: false } }, 'refuse free free'],
])('the gate at read, ask and act: %#', (situation, expected) => {
  expect(gates(situation)).toBe(expected);
});

test('restricting the policy never weakens a gate', async () => {
  const order = ['free', 'confirm', 'presence', 'refuse'];
  const switches = fc.record({
    confirmHighRiskClick: fc.boolean(),
    confirmTabClose: fc.boolean(),
    confirmPageEval: fc.boolean(),
    presenceConfirm: fc.boolean(),
  });
  const situation = fc.record({
    tool: fc.constantFrom('page_eval', 'other'),
    effect: fc.constantFrom('read', 'navigate', 'act', 'commit', 'close', 'paste', 'critical'),
    level: fc.constantFrom('read', 'ask', 'act', undefined),
    personsTab: fc.boolean(),
  });
  await fc.assert(
    fc.property(situation, switches, switches, (rest, base, overlay) => {
      const policy = { ...DEFAULT_POLICY, ...base };
      return (
        order.indexOf(decide({ ...rest, policy: restrictPolicy(policy, overlay) })) >=
        order.indexOf(decide({ ...rest, policy }))
      );
    }),
    runs(2000),
  );
});

test('inspecting a target can raise the gate, but not lower it below the definition', () => {
  expect(effectOf({ risk: 'commit' }, 'read')).toBe('commit');
  expect(effectOf({ risk: 'critical' }, 'paste')).toBe('critical');
  expect(effectOf({ risk: 'commit' }, 'paste')).toBe('paste');
  expect(effectOf({ risk: 'commit', leastRisk: 'read' }, 'read')).toBe('read');
  expect(effectOf({ risk: 'commit', leastRisk: 'read' }, undefined)).toBe('commit');
});

test("only the top frame of the extension's own screens may use the router", () => {
  const screen = {
    id: 'abc',
    origin: 'chrome-extension://abc',
    url: 'chrome-extension://abc/prompt.html#1',
    frameId: 0,
  };
  expect(isOwnScreen(screen, 'abc')).toBe(true);
  const others = [
    { id: 'other' },
    { origin: 'https://a.test' },
    { origin: 'null' },
    { frameId: 3 },
    { url: 'chrome-extension://abc/offscreen.html' },
    { url: 'https://a.test/prompt.html' },
  ];
  expect(others.filter((other) => isOwnScreen({ ...screen, ...other }, 'abc'))).toEqual([]);
});
