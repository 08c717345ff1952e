import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { Link } from './link.js';

const CALLS = 3;
const id = fc.nat(CALLS);
const error = { code: 'STALE_REF', message: 'Gone.', hint: '' };
const message = fc.oneof(
  fc.record({ type: fc.constant('result'), id, value: fc.jsonValue({ maxDepth: 1 }) }),
  fc.record({ type: fc.constant('refusal'), id, error: fc.constant(error) }),
  fc.record({ type: fc.constant('need'), count: fc.oneof(fc.nat(99), fc.double(), fc.jsonValue({ maxDepth: 0 })) }),
  fc.record({ type: fc.constantFrom('working', 'pong', 'secret', 'unknown'), id, value: fc.jsonValue() }),
);

test('whatever an engine sends, each call ends with its own first answer or with the page, and leases are bounded', async () => {
  await fc.assert(
    fc.property(fc.array(message), async (messages) => {
      let receive = (_: unknown) => {};
      const port = {
        onMessage: { addListener: (listener) => (receive = listener) },
        onDisconnect: { addListener() {} },
        postMessage() {},
        disconnect() {},
      };
      const leased: number[] = [];
      const hooks = { lease: async (count) => [leased.push(count), 0], keepSecret() {} };
      const link = new Link(
        port,
        { tabId: 1, frameId: 0, documentId: 'd', origin: 'http://127.0.0.1' },
        hooks,
        () => {},
      );
      const answers = Array.from({ length: CALLS }, () => link.call('read', {}).answer.catch(({ message }) => message));
      for (const each of messages) receive(each);
      link.close();

      const expected = answers.map((_, call) => {
        const first = messages.find(({ type, id }) => id === call && /^(result|refusal)$/.test(type));
        return first ? (first.error?.message ?? first.value) : 'The page changed or closed during the call.';
      });
      expect(await Promise.all(answers)).toEqual(expected);
      expect(leased.filter((count) => !(Number.isInteger(count) && count >= 0 && count <= 2 ** 24))).toEqual([]);
    }),
    runs(200),
  );
});
