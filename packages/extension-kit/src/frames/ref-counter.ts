import type { Lease } from '../page/protocol.js';

const KEY = 'genkan-refs';

/** How far the stored mark runs ahead of the counter, so that most leases need no write. */
const HEADROOM = 500;

/** Leases ranges from one counter for the whole browser. A restarted worker carries on past every earlier lease. */
export function createRefCounter(): (count: number) => Promise<Lease> {
  const state = chrome.storage.session.get<{ [KEY]?: number }>(KEY).then(({ [KEY]: mark = 1 }) => ({
    next: mark,
    mark,
    stored: Promise.resolve(),
  }));
  return async (count) => {
    const counter = await state;
    const lease: Lease = [counter.next, counter.next + count];
    counter.next += count;
    if (counter.next > counter.mark) {
      counter.mark = counter.next + HEADROOM;
      counter.stored = chrome.storage.session.set({ [KEY]: counter.mark });
    }
    await counter.stored;
    return lease;
  };
}
