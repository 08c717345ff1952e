import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { findBridges } from '@genkan/node';
import { anchorId, tokenAnchor } from '@genkan/node/admin';
import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../support/runs.js';
import { household } from './support/home.js';
import { dial, eventually, startPinnedHost } from './support/stand-in.js';

const token = 'a token for the life cycle of a host';
const anchor = tokenAnchor(token);

/** What the model says becomes of the next call. */
function predict({ killed, pinned, paired, disabled }) {
  if (killed) return 'cut off';
  if (!pinned) return 'HOST_NOT_PINNED';
  if (!paired) return 'held';
  return disabled ? 'TOOL_DISABLED' : 'forwarded';
}

const order = runs(120, 11);

test('in any order of changes, the very next call is judged by the last one', {
  timeout: 60_000 + order.numRuns * 500,
}, async () => {
  const { home, trust, grant } = await household();
  const model = { killed: false, pinned: true, paired: false, disabled: false };
  let host = await startPinnedHost(home);
  let client: Awaited<ReturnType<typeof dial>> | undefined;
  let calls = 0;

  async function setPinned(pinned) {
    host.status(pinned);
    // Frames are read in order, so this answer shows that the status has arrived.
    await host.control('registration_status');
    model.pinned = pinned;
  }

  /** Sends a call at once, without waiting for the host to notice the change, and says what became of it. */
  async function call() {
    const mark = ++calls;
    const id = client.call('tab_list', { mark });
    let ended = false;
    void client.ended.then(() => {
      ended = true;
    });
    const outcome = await eventually(() => {
      const forwarded = host.frames.findIndex(({ args }) => args?.mark === mark);
      if (forwarded >= 0) {
        const { sequence } = host.frames[forwarded];
        const { body } = host.frames.slice(0, forwarded).findLast(({ type }) => type === 'state');
        expect(JSON.parse(body)).toMatchObject({ sequence, killed: false, clients: [{ id: anchorId(anchor) }] });
        return 'forwarded';
      }
      const frame = client.frames.find((frame) => frame.id === id);
      if (frame) return frame.type === 'waiting' ? 'held' : frame.error.code;
      expect(ended, `call ${mark} got no answer`).toBe(true);
      return 'cut off';
    });
    if (outcome === 'cut off') client = undefined;
    return outcome;
  }

  const cutOff = async () => client && expect(await call()).toBe('cut off');
  const closed = () => eventually(() => expect(findBridges(home)).toEqual([]));
  const steps = {
    async kill() {
      await trust.restrict({ type: 'kill' });
      model.killed = true;
      await cutOff();
      await closed();
    },
    async release() {
      await grant({ type: 'kill_release' });
      model.killed = false;
    },
    async pair() {
      await grant({ type: 'client_pair', name: 'agent', anchor });
      model.paired = true;
    },
    async revoke() {
      await trust.restrict({ type: 'client_revoke', id: anchorId(anchor) });
      if (model.paired) await cutOff();
      model.paired = false;
    },
    async disable() {
      await trust.restrict({ type: 'policy_restrict', patch: { disabledTools: ['tab_list'] } });
      model.disabled = true;
    },
    async enable() {
      await grant({ type: 'policy_set', patch: { disabledTools: [] } });
      model.disabled = false;
    },
    async damage() {
      const path = join(home, 'trust.json');
      const intact = readFileSync(path);
      writeFileSync(path, 'damaged');
      await cutOff();
      await closed();
      writeFileSync(path, intact);
    },
    pin: () => setPinned(true),
    unpin: () => setPinned(false),
    async crash() {
      host.child.kill('SIGKILL');
      await host.exited;
      client = undefined;
      host = await startPinnedHost(home);
      model.pinned = true;
    },
  };

  const names = [...Object.keys(steps), 'release', 'release', 'pair', 'pair', 'pin', 'pin', 'enable'];
  const seen = new Set();
  for (const [index, name] of (await fc.sample(fc.constantFrom(...names), order)).entries()) {
    await steps[name]();
    if (model.killed) {
      expect(findBridges(home), `step ${index}: ${name}`).toEqual([]);
    } else {
      client ??= await dial(home, { token });
      expect(await call(), `step ${index}: ${name}`).toBe(predict(model));
    }
    seen.add(predict(model));
  }
  expect(seen.size).toBe(5);
});
