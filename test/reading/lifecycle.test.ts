import { expect, it } from 'vitest';
import { refOf, startHeaded } from '../support/index.js';
import { freeze } from '../tabs/support.js';
import { setUpReader } from './reader.js';

const reader = setUpReader(startHeaded);

const hasEngine = (tabId) =>
  reader.box.evaluate(async (tabId) => {
    const func = () => Symbol.for('genkan.engine') in globalThis;
    return (await chrome.scripting.executeScript({ target: { tabId }, func }))[0].result;
  }, tabId);

it('puts no engine in a page until an agent reads it', async () => {
  const tabId = await reader.box.openUserTab(reader.publish('Mine'));
  await reader.mcp.ok('tab_list');
  expect(await hasEngine(tabId)).toBe(false);
  expect(await reader.mcp.ok('page_text', { tabId })).toBe('Mine');
  expect(await hasEngine(tabId)).toBe(true);
});

it('takes one screenshot after another of a background tab, which stays behind', async () => {
  const front = await reader.box.activeTabUrl();
  await reader.open('<h1>Behind</h1>');
  for (let shot = 0; shot < 4; shot++) {
    const { content, text } = await reader.mcp.call('page_screenshot');
    expect(content[0].mimeType, text).toBe('image/jpeg');
  }
  expect(await reader.box.activeTabUrl()).toBe(front);
});

it('goes on waiting in a tab that Chrome freezes meanwhile', async () => {
  const { tabId, box, mcp } = reader;
  await reader.open(`Waiting<script>document.onresume = () => document.body.append(' Arrived')</script>`);
  const waited = mcp.ok('page_wait_for', { text: 'Arrived', tabId });
  await mcp.ok('page_text', { tabId });
  await freeze(box, tabId);
  expect(await waited).toContain('Arrived');
});

it('reloads a discarded tab to read it', async () => {
  const url = reader.publish('Asleep');
  const opened = await reader.box.openUserTab(url);
  await reader.box.openUserTab(reader.publish('In front'));
  const tabId = await reader.box.evaluate(async (id) => (await chrome.tabs.discard(id)).id, opened);
  const loads = () => reader.site.requests.filter((request) => url.endsWith(request.slice(4))).length;
  expect(await reader.mcp.ok('tab_list')).toContain(url);
  expect(loads()).toBe(1);
  expect(await reader.mcp.ok('page_snapshot', { tabId })).toBe('Asleep');
  expect(await reader.box.evaluate(async (id) => (await chrome.tabs.get(id)).discarded, tabId)).toBe(false);
});

it('waits for a page that is still arriving', async () => {
  reader.site.routes['/slow'] = (_, response) => {
    response.write('<!doctype html><title>Slow</title><p>First</p>');
    setTimeout(() => response.end('<p>Last</p>'), 1000);
  };
  const tabId = await reader.box.evaluate(
    async (url) => (await chrome.tabs.create({ url })).id,
    reader.site.url('/slow'),
  );
  await expect.poll(() => reader.box.activeTabUrl()).toContain('/slow');
  expect(await reader.mcp.ok('page_snapshot', { tabId })).toBe('First\nLast');
});

it("names the browser's error page", async () => {
  reader.site.routes['/broken'] = (request) => request.socket.destroy();
  await reader.mcp.call('page_navigate', { url: reader.site.url('/broken'), tabId: reader.tabId });
  expect((await reader.mcp.call('page_snapshot')).text).toMatch(/^EXECUTION_FAILED: .*error page/);
});

it('reads a page again when it comes back from the back/forward cache', async () => {
  const first = await reader.snapshot(`<button>First</button>
    <script>onpageshow = ({ persisted }) => persisted && document.body.append('Restored')</script>`);
  await reader.snapshot('Second');
  await reader.mcp.ok('page_back');
  await reader.mcp.ok('page_wait_for', { text: 'Restored' });
  expect(await reader.mcp.ok('page_snapshot')).toBe(`${first} Restored`);
});

it('keeps refs, and hands out none twice, when the worker restarts', async () => {
  const ref = refOf(await reader.snapshot('<button>Old</button>'), 'button "Old"');
  await reader.box.stopWorker();
  const read = async () => (await reader.mcp.call('page_snapshot', { ref, tabId: reader.tabId })).text;
  await expect.poll(read, { timeout: 20_000 }).toBe(`button "Old" ${ref}`);
  const next = refOf(await reader.snapshot('<button>New</button>'), 'button "New"');
  expect(Number(next.slice(1))).toBeGreaterThan(Number(ref.slice(1)));
});

/** Opens a page in front, and has it run a script that blocks its thread. */
async function blockInFront(script, isReadFirst) {
  const started = `/started${reader.site.requests.length}`;
  const tabId = await reader.box.openUserTab(
    reader.publish(
      `Text<script>addEventListener('poke', () => { navigator.sendBeacon('${started}'); ${script} })</script>`,
    ),
  );
  if (isReadFirst) await reader.mcp.ok('page_text', { tabId });
  await reader.poke(tabId);
  await expect.poll(() => reader.site.requests).toContain(`POST ${started}`);
  return tabId;
}

it('waits for a page that is only busy', async () => {
  const tabId = await blockInFront('for (const end = Date.now() + 2000; Date.now() < end; );', true);
  expect(await reader.mcp.ok('page_text', { tabId })).toBe('Text');
});

it.each([true, false])('reports a dialog instead of hanging behind it (read before: %s)', async (isReadFirst) => {
  const tabId = await blockInFront("confirm('Sure?')", isReadFirst);
  expect((await reader.mcp.call('page_snapshot', { tabId })).text).toMatch(/^DIALOG_OPEN/);
  await reader.box.evaluate((id) => chrome.tabs.remove(id), tabId);
});

it('keeps a password masked that the agent typed and then revealed', async () => {
  await reader.open(`<input id="f" type="password" aria-label="Word"><p id="echo"></p>
    <button onclick="f.type = 'text'; echo.textContent = f.value">Reveal</button>`);
  const replies = [
    await reader.mcp.ok('page_fill', { selector: '#f', value: 'tr0ub4dor&3' }),
    await reader.mcp.ok('page_click', { selector: 'button' }),
    await reader.mcp.ok('page_snapshot'),
    await reader.mcp.ok('page_text'),
  ];
  expect(replies[2]).toMatch(/="\[masked\]"\n\[masked\]\n/);
  expect(replies.join()).not.toContain('ub4dor');
});
