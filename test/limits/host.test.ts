import { LIMITS } from '@genkan/core';
import { tokenAnchor } from '@genkan/node/admin';
import { expect, test } from 'vitest';
import { household } from '../trust/support/home.js';
import { dial, startPinnedHost } from '../trust/support/stand-in.js';

const token = 'a token for the tests of the limits';

async function served() {
  const { home, grant } = await household();
  await grant({ type: 'client_pair', name: 'agent', anchor: tokenAnchor(token) });
  return { home, host: await startPinnedHost(home), client: await dial(home, { token }) };
}

const refused = (code: string, limit: number) => ({ code, message: expect.stringContaining(String(limit)) });
const nested = (depth: number) => JSON.parse(`${'{"a":'.repeat(depth)}1${'}'.repeat(depth)}`);

test('arguments that nest too deeply do not reach the browser', async () => {
  const { host, client } = await served();
  const deep = client.call('tab_list', nested(2000));
  expect(await client.errorOf(deep)).toMatchObject(refused('TOO_LARGE', LIMITS.valueDepth));
  client.call('tab_list', nested(LIMITS.valueDepth));
  expect((await host.next('call')).args).toEqual(nested(LIMITS.valueDepth));
});

test('a session past the limit is refused until another closes', async () => {
  const { host, client } = await served();
  const open = (session: string) => client.link.send({ type: 'session_open', session, label: session });
  for (let count = 1; count <= LIMITS.sessionsPerClient; count++) open(`s${count}`);
  expect((await client.next('fault')).error).toMatchObject(refused('RATE_LIMITED', LIMITS.sessionsPerClient));
  client.link.send({ type: 'session_close', session: 's1' });
  open('late');
  await host.next('session_open', ({ label }) => label === 'late');
});

test('a call past the limit in flight is refused, and another client is served', async () => {
  const { home, host, client } = await served();
  const ids = Array.from({ length: LIMITS.callsInFlightPerClient + 1 }, () => client.call());
  expect(await client.errorOf(ids.at(-1))).toMatchObject(refused('RATE_LIMITED', LIMITS.callsInFlightPerClient));
  (await dial(home, { token, session: 'other' })).call('page_text');
  await host.next('call', ({ tool }) => tool === 'page_text');
});

test('an unpaired program has few calls held, and such programs have few connections', async () => {
  const { home } = await served();
  const stranger = await dial(home);
  const ids = Array.from({ length: LIMITS.heldCalls + 1 }, () => stranger.call());
  expect(await stranger.errorOf(ids.at(-1))).toMatchObject(refused('RATE_LIMITED', LIMITS.heldCalls));
  const most = LIMITS.clients + LIMITS.spareConnections;
  for (let connected = 2; connected < most; connected++) await dial(home);
  await expect(dial(home)).rejects.toMatchObject(refused('RATE_LIMITED', most));
});
