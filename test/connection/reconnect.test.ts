import { setTimeout as sleep } from 'node:timers/promises';
import { type Broker, createBroker } from '@genkan/node';
import { type Sandbox, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connectMcp, serve } from '../support/index.js';

let site: Awaited<ReturnType<typeof serve>>;
let box: Sandbox;
let slowLoads = 0;
/** A second browser, which is left alone while the other tests run. */
let idle: { box: Sandbox; mcp: Awaited<ReturnType<typeof connectMcp>>; minute: Promise<void> };

beforeAll(async () => {
  site = await serve({
    '/a': '<title>A</title><p>Page A</p>',
    '/b': '<title>B</title><p>Page B</p>',
    '/slow': () => void slowLoads++,
  });
  box = await startSandbox({ sites: { [site.origin]: 'ask' } });
  const idleBox = await startSandbox({ sites: { [site.origin]: 'ask' } });
  const mcp = await connectMcp(idleBox);
  await mcp.ok('tab_open', { url: site.url('/b') });
  idle = { box: idleBox, mcp, minute: sleep(60_000, undefined, { ref: false }) };
});
afterAll(async () => {
  await idle?.mcp.close();
  await idle?.box.close();
  await box?.close();
  await site?.close();
});

async function openBroker(): Promise<Broker> {
  const broker = await createBroker({ home: box.home });
  onTestFinished(() => broker.close());
  return broker;
}

test('two clients interleave, and the second does not notice the first being killed', async () => {
  const [first, second] = await Promise.all([connectMcp(box), connectMcp(box)]);
  onTestFinished(second.close);
  await Promise.all([first.ok('tab_open', { url: site.url('/a') }), second.ok('tab_open', { url: site.url('/b') })]);
  const texts = await Promise.all([first.ok('page_text'), second.ok('page_text')]);
  expect(texts).toEqual([expect.stringContaining('Page A'), expect.stringContaining('Page B')]);
  const reading = second.ok('page_text');
  process.kill(first.pid, 'SIGKILL');
  expect(await reading).toContain('Page B');
  expect(await second.ok('page_text')).toContain('Page B');
});

test('an MCP client hears progress while the person is asked, and can cancel', async () => {
  const mcp = await connectMcp(box);
  onTestFinished(mcp.close);
  await mcp.ok('tab_open', { url: site.url('/a') });
  const unapproved = await serve({ '/': 'Elsewhere' });
  onTestFinished(() => unapproved.close());
  const cancelling = new AbortController();
  const messages: unknown[] = [];
  const cancelled = new Promise((resolve) => cancelling.signal.addEventListener('abort', resolve));
  box.onPrompt = () => cancelled.then(() => 'deny');
  const opening = mcp.call(
    'tab_open',
    { url: unapproved.url('/') },
    {
      signal: cancelling.signal,
      onprogress: ({ message }) => {
        messages.push(message);
        cancelling.abort();
      },
    },
  );
  await expect(opening).rejects.toThrow(/abort/i);
  expect(messages[0]).toMatch(/Waiting for the person/);
  expect(await mcp.ok('page_text')).toContain('Page A');
});

test('a stopped worker fails the call in flight, which is not replayed, and the session goes on', async () => {
  const session = (await openBroker()).session();
  const { tabId } = await session.call('tab_open', { url: site.url('/a') });
  const cut = session.dispatch('tab_open', { url: site.url('/slow') });
  await expect.poll(() => slowLoads, { timeout: 20_000 }).toBe(1);
  await box.stopWorker();
  expect((await cut).content).toEqual([{ type: 'text', text: expect.stringMatching(/^CONNECTION_LOST: /) }]);
  await expect.poll(async () => (await session.call('page_text', { tabId })).text).toContain('Page A');
  expect((await session.call('tab_list')).tabs).toContainEqual(expect.objectContaining({ tabId, owner: 'you' }));
  expect(slowLoads).toBe(1);
});

test('brokers from before and during a browser restart connect by themselves', async () => {
  const before = await openBroker();
  const session = before.session();
  await session.call('tab_open', { url: site.url('/a') });
  let connected: Promise<unknown> | undefined;
  await box.restartBrowser(async () => {
    const during = await openBroker();
    expect(during.browsers).toEqual([]);
    connected = new Promise((resolve) => during.on('browser', resolve));
  });
  expect(await connected).toMatchObject({ label: expect.any(String) });
  await expect.poll(() => before.browsers, { timeout: 20_000 }).toHaveLength(1);
  // The session's tab is gone, and the person's must not stand in for it.
  await box.openUserTab(site.url('/a'));
  await expect(session.call('page_text')).rejects.toMatchObject({ code: 'TAB_NOT_FOUND' });
  expect((await session.call('tab_open', { url: site.url('/b') })).title).toBe('B');
});

test('two profiles have two labels, and a call is never guessed between them', async () => {
  const other = await box.addProfile({ sites: { [site.origin]: 'ask' } });
  const session = (await openBroker()).session();
  const labels = (await session.call('list_browsers')).browsers.map(({ label }) => label);
  expect(new Set(labels).size).toBe(2);
  const [a, b] = [site.url('/a'), site.url('/b')];
  await expect(session.call('tab_open', { url: a })).rejects.toMatchObject({ code: 'BROWSER_AMBIGUOUS' });

  const first = await session.call('tab_open', { url: a, browser: labels[0] });
  const second = await session.call('tab_open', { url: b, browser: labels[1] });
  expect((await session.call('page_text')).text).toContain('Page B');
  expect((await session.call('page_text', { tabId: first.tabId })).text).toContain('Page A');
  expect((await session.call('page_text')).text).toContain('Page A');

  await other.close();
  await expect.poll(() => session.broker.browsers).toHaveLength(1);
  const [gone, kept] = session.broker.browsers[0].label === labels[0] ? [second, first] : [first, second];
  expect((await session.call('page_text', { tabId: kept.tabId })).text).toContain('Page');
  await expect(session.call('page_text', { tabId: gone.tabId })).rejects.toMatchObject({ code: 'BROWSER_NOT_FOUND' });
});

test('after an idle minute the next call works, on the same tab', { timeout: 90_000 }, async () => {
  await idle.minute;
  expect(await idle.mcp.ok('page_text')).toContain('Page B');
});
