import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '@genkan/core';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findPairing, listPairings } from '../trust/pairing.js';
import { createPairingDesk } from './pairing-desk.js';

function open() {
  const home = mkdtempSync(join(tmpdir(), 'genkan-'));
  vi.useFakeTimers();
  onTestFinished(() => {
    vi.useRealTimers();
    rmSync(home, { recursive: true });
  });
  const sent = [];
  const refused = [];
  const context = { trust: { home }, send: (frame) => sent.push(frame), audit() {} };
  return { home, sent, refused, desk: createPairingDesk(context, (_connection, _call, error) => refused.push(error)) };
}

const client = (n = 0) => ({ name: 'agent', identity: { tokenHash: `${n}`.padStart(64, '0') }, send() {} });

test('a call that waits too long is told the code, and the prompt and the code last while the client retries', () => {
  const { home, sent, refused, desk } = open();
  const connection = client();
  for (let id = 0; id < 40; id++) {
    desk.hold(connection, { id });
    vi.advanceTimersByTime(LIMITS.approvalWaitMs);
  }
  expect(sent).toMatchObject([{ type: 'pair_request' }]);
  const [{ code }] = sent;
  expect(refused).toHaveLength(40);
  expect(refused.at(-1)).toMatchObject({ code: 'APPROVAL_PENDING', hint: expect.stringContaining(code) });

  expect(desk.take(connection)).toEqual([]);
  expect(findPairing(home, code).name).toBe('agent');
  vi.advanceTimersByTime(15 * 60_000);
  expect(() => findPairing(home, code)).toThrow('No client is waiting');
});

test('two connections of one client share a prompt, which closes with the last', () => {
  const { sent, desk } = open();
  const connections = [client(), client()];
  for (const connection of connections) desk.hold(connection, { id: 1 });
  desk.take(connections[0]);
  expect(sent).toMatchObject([{ type: 'pair_request' }]);
  desk.take(connections[1]);
  expect(sent).toMatchObject([{ type: 'pair_request' }, { type: 'pair_closed' }]);
});

test('held calls and pending codes are bounded', () => {
  const { home, desk } = open();
  const eager = client();
  for (let id = 0; id < 64; id++) desk.hold(eager, { id });
  expect(() => desk.hold(eager, { id: 64 })).toThrow('64 calls are waiting');
  for (let n = 1; n < 40; n++) desk.hold(client(n), { id: 1 });
  expect(listPairings(home)).toHaveLength(32);
});
