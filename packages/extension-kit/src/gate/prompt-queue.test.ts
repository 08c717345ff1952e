import { DEFAULT_POLICY, LIMITS } from '@genkan/core';
import * as fc from 'fast-check';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { Call } from './call.js';
import { isApproval, PromptQueue } from './prompt-queue.js';

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

function setUp() {
  const windows = new Set();
  const queue = new PromptQueue(
    { show: async (prompt) => void windows.add(prompt), hide: (prompt) => windows.delete(prompt) },
    () => DEFAULT_POLICY,
  );
  const ask = (owner, key) =>
    queue.join({ key: `${owner} ${key}`, owner, view: { kind: 'action', choices: [], steps: [] } });
  return { queue, windows, ask };
}

test('over any interleaving, each approval is the answer of one window, and nothing is left open', async () => {
  const owner = fc.constantFrom('a', 'b');
  const step = fc.oneof(
    { weight: 3, arbitrary: fc.record({ type: fc.constant('ask'), owner, key: fc.nat(3) }) },
    fc.record({ type: fc.constant('leave'), index: fc.nat() }),
    fc.record({ type: fc.constant('answer'), index: fc.nat(), choice: fc.constantFrom('allow', 'deny', 'closed') }),
    fc.record({ type: fc.constant('end'), owner }),
    fc.record({ type: fc.constant('wait'), ms: fc.constantFrom(1000, 70_000) }),
  );
  const property = fc.property(fc.array(step, { maxLength: 40, size: 'max' }), async (steps) => {
    const { queue, windows, ask } = setUp();
    const allowed = new Set();
    const delivered = new Set();
    const unasked = [];
    const callers = new Set();
    for (const each of steps) {
      if (each.type === 'ask') {
        const caller = ask(each.owner, each.key);
        expect(delivered.has(caller.prompt)).toBe(false);
        callers.add(caller);
        caller.prompt.answer.then((answer) => {
          if (!callers.delete(caller)) return;
          caller.leave();
          delivered.add(caller.prompt);
          if (isApproval(answer) && !allowed.has(caller.prompt)) unasked.push(caller.prompt);
        });
      }
      const caller = [...callers][each.index % callers.size];
      if (each.type === 'leave' && callers.delete(caller)) caller.leave();
      const shown = [...windows][each.index % windows.size];
      if (each.type === 'answer' && shown) {
        if (each.choice === 'allow') allowed.add(shown);
        queue.settle(shown, { choice: each.choice });
      }
      if (each.type === 'end') queue.withdraw(each.owner);
      await vi.advanceTimersByTimeAsync(each.ms ?? 0);
      const owners = [...windows].map(({ request }) => request.owner);
      expect(new Set(owners).size).toBe(owners.length);
    }
    await vi.runAllTimersAsync();
    expect([unasked.length, callers.size, windows.size, queue.isEmpty]).toEqual([0, 0, 0, true]);
  });
  await fc.assert(property, runs(150));
});

test('an answer that nobody waited for serves one retry, and expires', async () => {
  const { queue, ask } = setUp();
  const answerUnheard = () => {
    const { prompt, leave } = ask('a', 1);
    leave();
    queue.settle(prompt, { choice: 'allow' });
    return prompt;
  };
  const first = answerUnheard();
  expect(ask('a', 1).prompt).toBe(first);
  const second = answerUnheard();
  expect(second).not.toBe(first);
  await vi.advanceTimersByTimeAsync(LIMITS.approvalKeepMs);
  expect(ask('a', 1).prompt).not.toBe(second);
});

test("a full lane refuses its owner, and does not hold up another's", () => {
  const { ask, windows } = setUp();
  for (let key = 0; key < LIMITS.promptQueue; key++) ask('a', key);
  expect(() => ask('a', 'one more')).toThrow(expect.objectContaining({ code: 'RATE_LIMITED' }));
  ask('b', 0);
  expect(windows.size).toBe(2);
});

test('waiting for the person stops the deadline, and ends in APPROVAL_PENDING', async () => {
  const call = new Call(1, {}, 'tool', () => {});
  const outcome = call.within(1000, () => call.waitFor('action', new Promise(() => {}))).catch(({ code }) => code);
  await vi.advanceTimersByTimeAsync(LIMITS.approvalWaitMs);
  expect(await outcome).toBe('APPROVAL_PENDING');
});

test('a call that never finishes ends at its deadline, and so does the call that it made', async () => {
  const call = new Call(1, {}, 'outer', () => {});
  let inner = call;
  const hang = (child) => {
    inner = child;
    return child.within(9000, () => new Promise(() => {}));
  };
  const outcome = call.within(1000, () => call.nested('inner', undefined, hang)).catch(({ code }) => code);
  await vi.advanceTimersByTimeAsync(1000);
  expect([await outcome, inner.tool, inner.signal.aborted]).toEqual(['TIMEOUT', 'inner', true]);
});

test('a client cannot fill the screen by opening more sessions, nor hold up another client', () => {
  const { queue, windows } = setUp();
  const ask = (id, owner) => queue.join({ key: owner, owner, view: { kind: 'site', client: { id } } }).prompt;
  const prompts = Array.from({ length: 50 }, (_, index) => ask('flood', `session ${index}`));
  expect(windows.size).toBe(LIMITS.promptWindows);
  expect(windows.has(ask('other', 'its session'))).toBe(true);
  queue.settle(prompts[0], { choice: 'deny' });
  expect(prompts.filter((prompt) => windows.has(prompt))).toEqual(prompts.slice(1, LIMITS.promptWindows + 1));
  queue.withdraw();
  expect(windows.size).toBe(0);
});
