import { DEFAULT_POLICY } from '@genkan/core';
import { nextBaseline, readBaseline, relaxedFields, restrictPolicy } from '@genkan/core/protocol';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { accept, pendingGrants, tighten } from './ratchet.js';
import { freshState, readState } from './state.js';

const sites = fc.subarray(['https://a.test', 'https://b.test', 'https://c.test']);
const patch = fc.record(
  {
    cdpMode: fc.boolean(),
    presenceConfirm: fc.boolean(),
    trustedSites: sites,
    disabledTools: fc.subarray(['page_click', 'tab_close']),
    confirmGraceMs: fc.constantFrom(0, 60_000, 90_000),
  },
  { requiredKeys: [] },
);
const event = fc.oneof(
  fc.record({ type: fc.constant('write'), patch }),
  fc.record({ type: fc.constant('overlay'), patch }),
  fc.record({ type: fc.constant('latch'), killed: fc.boolean() }),
  fc.record({ type: fc.constant('clients'), ids: fc.subarray(['one', 'two']) }),
  fc.record({ type: fc.constant('replay'), index: fc.nat() }),
  fc.record({ type: fc.constant('restart') }),
  fc.record({ type: fc.constant('approve'), patch, release: fc.boolean() }),
);
const initial = { ...freshState(), clients: ['one'] };
const offerOf = ({ baseline, overlay = {}, killed = false, clientIds = ['one'] }) => ({
  ...baseline,
  policy: restrictPolicy(baseline.policy, overlay),
  killed,
  clientIds,
});

test('no order of pushes, replays and restarts relaxes anything that the person did not approve', async () => {
  const property = fc.property(fc.array(event, { maxLength: 40, size: 'max' }), (events) => {
    const host = { baseline: readBaseline(null), overlay: {}, killed: false, clientIds: ['one'] };
    const pushed = [offerOf(host)];
    let state = initial;
    for (const step of events) {
      const before = state;
      if (step.type === 'write') host.baseline = nextBaseline(host.baseline, step.patch);
      if (step.type === 'overlay') host.overlay = step.patch;
      if (step.type === 'latch') host.killed = step.killed;
      if (step.type === 'clients') host.clientIds = step.ids;
      if (step.type === 'restart') state = readState(structuredClone(state)).state;
      pushed.push(offerOf(host));
      const offer = step.type === 'replay' ? pushed[step.index % pushed.length] : pushed.at(-1);
      state = tighten(state, offer);
      const approved =
        step.type === 'approve' ? { policy: step.patch, release: step.release } : { policy: {}, release: false };
      state = accept(state, offer, approved);

      expect(relaxedFields(offer.policy, state.policy)).toEqual([]);
      for (const field of relaxedFields(before.policy, state.policy)) {
        expect(approved.policy).toHaveProperty(field);
        expect(relaxedFields({ ...state.policy, [field]: approved.policy[field] }, state.policy)).toEqual([]);
      }
      if (offer.killed || (before.killed && !approved.release)) expect(state.killed).toBe(true);
      expect(before.clients).toEqual(expect.arrayContaining(state.clients));
      expect(offer.clientIds).toEqual(expect.arrayContaining(state.clients));
      expect(state.revision).toBeGreaterThanOrEqual(before.revision);
    }
  });
  await fc.assert(property, runs(150));
});

test('a signed relaxation is pending until it is accepted', () => {
  const offer = offerOf({ baseline: nextBaseline(readBaseline(null), { cdpMode: true }) });
  const state = tighten(initial, offer);
  expect(state.policy).toEqual(DEFAULT_POLICY);
  const accepted = accept(state, offer, pendingGrants(state, offer));
  expect(accepted.policy.cdpMode).toBe(true);
  expect(pendingGrants(accepted, offer).policy).toEqual({});
});

test('deleting the unsigned overlay does not even raise a prompt', () => {
  const baseline = nextBaseline(readBaseline(null), { cdpMode: true });
  const restricted = tighten(initial, offerOf({ baseline, overlay: { cdpMode: false } }));
  expect(pendingGrants(restricted, offerOf({ baseline })).policy).toEqual({});
});

test('trusting one site here does not accept another that was trusted elsewhere', () => {
  const offer = offerOf({
    baseline: nextBaseline(readBaseline(null), { trustedSites: ['https://a.test', 'https://b.test'] }),
  });
  const state = accept(tighten(initial, offer), offer, { policy: { trustedSites: ['https://b.test'] } });
  expect(state.policy.trustedSites).toEqual(['https://b.test']);
  expect(pendingGrants(state, offer).policy).toEqual({ trustedSites: ['https://a.test', 'https://b.test'] });
});

test('a stop that the host has not heard of is not offered as a release', () => {
  const state = { ...initial, killed: true, killUnsent: true };
  const offer = offerOf({ baseline: readBaseline(null) });
  expect(accept(tighten(state, offer), offer, { release: true }).killed).toBe(true);
});
