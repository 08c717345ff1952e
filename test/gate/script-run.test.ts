import { openTrustStore } from '@genkan/node';
import { expect, test } from 'vitest';
import { shopsForFile } from './shop.js';

const world = shopsForFile();
const run = (code, options = {}) =>
  world.session.call('script_run', { code }, options).then(({ text }) => text, String);
const frames = () =>
  world.box.evaluate(
    async () => chrome.extension.getViews().find(({ location }) => location.pathname === '/offscreen.html').length,
  );
const readAudit = () => openTrustStore({ home: world.box.home }).audit.read(100);

test('one call gathers a table of 20 pages, and each of its calls is audited', async () => {
  const shop = await world.shop('read');
  shop.routes['/orders'] = (request, response) => {
    const page = request.url.split('=')[1];
    response.end(`<table><tr><th>Order<th>Total<tr><td>#${page}<td>$${page * 10}</table>`);
  };
  const text = await run(`
    const totals = [];
    for (let page = 1; page <= 20; page++) {
      await tools.page_navigate({ url: '${shop.origin}/orders?page=' + page });
      totals.push(Number((await tools.page_text({})).text.match(/\\$(\\d+)/)[1]));
    }
    console.log('pages', totals.length);
    return { sum: totals.reduce((a, b) => a + b), last: totals.at(-1), odd: NaN };`);
  expect(text).toBe('{"sum":2100,"last":200,"odd":NaN}\nconsole: pages 20');
  const records = readAudit();
  expect(records.filter(({ kind, origin }) => kind === 'step' && origin === shop.origin)).toHaveLength(40);
});

test('each call meets its gate, and an uncaught refusal keeps its code', async () => {
  const shop = await world.enter('ask');
  expect(await run(`await tools.page_click({ selector: '#buy' })`)).toMatch(/^USER_DENIED/);
  expect(await run(`try { await tools.page_eval({ code: '1' }) } catch (error) { return error.code }`)).toBe(
    'TOOL_DISABLED',
  );
  expect(await run(`await tools.script_run({ code: '1' })`)).toMatch(/^INVALID_ARGUMENT/);
  expect(await run(`throw Object.assign(new Error('made up'), { code: 'BRIDGE_KILLED' })`)).toMatch(
    /^EXECUTION_FAILED.*made up/,
  );
  expect(await run('return (')).toMatch(/^INVALID_ARGUMENT: The code does not compile/);
  expect([world.kinds(), shop.bought]).toEqual([['action'], []]);
});

test("a script cannot use another session's tab", async () => {
  const { tabId } = await world.enter('act');
  await using other = world.broker.session();
  await expect(other.call('script_run', { code: `return tools.page_text({ tabId: ${tabId} })` })).rejects.toMatchObject(
    { code: 'TAB_OWNED' },
  );
});

test('a script has no extension API, network, storage or memory of another run', async () => {
  const shop = await world.shop('act');
  const url = JSON.stringify(shop.url('/leak'));
  await run('globalThis.left = 1');
  const text = await run(`
    const attempts = [
      () => fetch(${url}, { mode: 'no-cors' }),
      () => import(${url}),
      () => importScripts(${url}),
      () => { const request = new XMLHttpRequest(); request.open('GET', ${url}, false); request.send(); },
      () => new Promise((opened, failed) => Object.assign(new WebSocket(${url}.replace('http', 'ws')), { onopen: opened, onerror: failed })),
      () => indexedDB.open('genkan'),
      () => caches.open('x'),
    ];
    const worked = [];
    for (const attempt of attempts) try { await attempt(); worked.push(String(attempt)); } catch {}
    return [worked, typeof chrome, typeof document, typeof RTCPeerConnection, typeof left];`);
  expect([JSON.parse(text), shop.requests]).toEqual([[[], 'undefined', 'undefined', 'undefined', 'undefined'], []]);
});

test('patching prototypes does not reveal the port', async () => {
  const text = await run(`
    let seen = 0;
    MessagePort.prototype.postMessage = () => seen++;
    Object.defineProperty(MessageEvent.prototype, 'data', { get: () => seen++ });
    addEventListener('message', () => seen++);
    await tools.tab_list({});
    return seen;`);
  expect(text).toBe('0');
});

test('calls and output are limited', async () => {
  expect(await run('for (;;) await tools.list_browsers({}).catch(() => {})')).toMatch(/^RATE_LIMITED.*1000/);
  expect(await run(`return 'x'.repeat(2e6)`)).toMatch(/^TOO_LARGE/);
  expect((await run('for (let i = 0; i < 1e5; i++) console.log(i)')).split('\n')).toHaveLength(52);
});

test('a call that a script leaves under way ends with it', async () => {
  await world.enter('read');
  await run(`tools.page_wait_for({ text: 'never', timeoutMs: 100000 }); await tools.page_text({})`);
  const outcomes = () =>
    readAudit()
      .filter(({ tool }) => tool === 'page_wait_for')
      .map(({ outcome }) => outcome);
  await expect.poll(outcomes).toEqual(['CANCELLED']);
});

test("what one of a script's batches leaves unused approves nothing later", async () => {
  const shop = await world.enter('ask');
  world.box.onPrompt = () => (world.box.prompts.length === 1 ? 'allow' : 'deny');
  const text = await run(`
    const [missing, buy] = ['#missing', '#buy'].map((selector) => ({ tool: 'page_click', args: { selector } }));
    await tools.page_batch({ steps: [missing, buy] }).catch(() => {});
    await tools.page_click(buy.args);`);
  expect([text, world.kinds(), shop.bought]).toEqual([expect.stringMatching(/^USER_DENIED/), ['action', 'action'], []]);
});

test('a content script cannot have a sandbox made', async () => {
  const { tabId } = await world.enter('read');
  await run('return 1');
  await world.box.evaluate(
    (tabId) =>
      chrome.scripting.executeScript({ target: { tabId }, func: () => chrome.runtime.sendMessage({ run: 'mine' }) }),
    tabId,
  );
  await run('return 1');
  await expect.poll(frames).toBe(0);
});

test('an endless loop blocks nothing else, and a cancellation or the kill switch ends it', async () => {
  const shop = await world.shop('act');
  const spin = (n, options) => run(`await tools.tab_open({ url: '${shop.url(`/?${n}`)}' }); for (;;);`, options);
  const client = new AbortController();
  const spinning = [spin(1, { signal: client.signal }), spin(2)];
  await expect.poll(() => shop.requests.length, { timeout: 10_000 }).toBe(2);
  expect(await run('return (await tools.tab_list({})).tabs.length > 1')).toBe('true');
  client.abort();
  expect(await spinning[0]).toMatch(/^CANCELLED/);
  await expect.poll(frames).toBe(1);
  await world.box.request('stop', {});
  expect(await spinning[1]).toMatch(/^BRIDGE_KILLED/);
  await expect.poll(frames).toBe(0);
});
