import { expect, test } from 'vitest';
import { shopsForFile } from './shop.js';

const world = shopsForFile();
const { outcome, kinds, answer } = world;
const BUY = { selector: '#buy' };
const inPage = (tabId, change) =>
  world.box.evaluate(
    (id, how) =>
      chrome.scripting.executeScript({
        target: { tabId: id },
        args: [how],
        func: (what) => {
          if (what === 'reload') location.reload();
          else document.querySelector('#buy').textContent = 'Buy a yacht';
        },
      }),
    tabId,
    change,
  );

test('at ask, filling is free and each click is confirmed with its target', async () => {
  const shop = await world.enter('ask');
  expect(await outcome('page_fill', { selector: '#note', value: 'hello' })).toBe('ok');
  const choices = ['allow', 'deny', 'close'];
  world.box.onPrompt = async () => choices.shift();
  expect([
    await outcome('page_click', BUY),
    await outcome('page_click', BUY),
    await outcome('page_click', BUY),
  ]).toEqual(['ok', 'USER_DENIED', 'USER_DENIED']);
  expect(world.box.prompts[0]).toEqual({ kind: 'action', text: expect.stringContaining('button "Buy"') });
  expect(shop.bought).toEqual(['buy']);
});

test('identical requests join one prompt, and run once', async () => {
  const shop = await world.enter('ask');
  answer('allow');
  expect(await Promise.all([outcome('page_click', BUY), outcome('page_click', BUY)])).toEqual(['ok', 'ok']);
  expect([kinds(), shop.bought]).toEqual([['action'], ['buy']]);
});

test('grace lifts one tab of one session', async () => {
  const shop = await world.enter('ask');
  answer('grace');
  await world.session.call('page_click', BUY);
  answer('deny');
  expect(await outcome('page_click', { selector: '#tip' })).toBe('ok');
  await world.session.call('tab_open', { url: shop.origin });
  expect(await outcome('page_click', BUY)).toBe('USER_DENIED');
  expect(shop.bought).toEqual(['buy', 'tip']);
});

test('the client gives up, the person approves, the client retries: the action runs once', async () => {
  const shop = await world.enter('ask');
  const client = new AbortController();
  let first: Promise<string>;
  world.box.onPrompt = async () => {
    client.abort();
    await first;
    return 'allow';
  };
  first = outcome('page_click', BUY, { signal: client.signal });
  expect(await first).toBe('CANCELLED');
  await expect.poll(async () => (await world.box.view()).prompts, { timeout: 10_000 }).toEqual([]);
  expect(shop.bought).toEqual([]);
  answer('deny');
  expect([await outcome('page_click', BUY), await outcome('page_click', BUY)]).toEqual(['ok', 'USER_DENIED']);
  expect([kinds().length, shop.bought]).toEqual([2, ['buy']]);
});

test.each(['rename', 'reload'])('an approval does not survive a %s while the prompt is open', async (change) => {
  const shop = await world.enter('ask');
  const documentId = () =>
    world.box.evaluate(
      async (tabId) => (await chrome.webNavigation.getFrame({ tabId, frameId: 0 })).documentId,
      shop.tabId,
    );
  const before = await documentId();
  world.box.onPrompt = async () => {
    await inPage(shop.tabId, change);
    if (change === 'reload') await expect.poll(documentId).not.toBe(before);
    return 'allow';
  };
  expect(await outcome('page_click', BUY)).toBe('STALE_REF');
  expect(shop.bought).toEqual([]);
});

test('a batch is one prompt, and says what ran when a step fails', async () => {
  const shop = await world.enter('ask');
  answer('allow');
  const click = (selector) => ({ tool: 'page_click', args: { selector } });
  const steps = [
    { tool: 'page_fill', args: { selector: '#note', value: 'x' } },
    click('#buy'),
    click('#tip'),
    click('#absent'),
    click('#buy'),
  ];
  const error = await world.session.call('page_batch', { steps }).catch((thrown) => thrown);
  expect(String(error)).toMatch(/Step 4 of 5 \(page_click\) failed.*steps that ran:\n1\. .*\n3\. /s);
  expect(world.box.prompts).toEqual([{ kind: 'action', text: expect.stringMatching(/"Buy".*"Tip"/s) }]);
  expect(shop.bought).toEqual(['buy', 'tip']);
  answer('deny');
  expect(await outcome('page_click', BUY)).toBe('USER_DENIED');
});

test("on a trusted site, a paste and the first act in the person's own tab are still confirmed", async () => {
  const shop = await world.shop('act');
  const tabId = await world.box.openUserTab(shop.origin);
  expect(await outcome('page_click', { ...BUY, tabId })).toBe('USER_DENIED');
  answer('allow');
  expect([await outcome('page_click', BUY), await outcome('page_click', BUY)]).toEqual(['ok', 'ok']);
  answer('deny');
  expect(await outcome('page_press', { keys: 'ctrl+v', selector: '#note' })).toBe('USER_DENIED');
  expect([kinds().length, shop.bought]).toEqual([3, ['buy', 'buy']]);
});

test('eval is off by default, and then needs presence every time', async () => {
  await world.enter('act');
  answer('allow');
  expect(await outcome('page_eval', { code: '6 * 7' })).toBe('TOOL_DISABLED');
  await world.box.setPolicy({ pageEval: true });
  for (const _ of [1, 2]) expect((await world.session.call('page_eval', { code: '6 * 7' })).text).toBe('42');
  expect(world.box.prompts).toEqual(Array(2).fill({ kind: 'presence', text: expect.stringContaining('6 * 7') }));
});

test('grace ends', async () => {
  const shop = await world.enter('ask');
  answer('grace');
  await world.session.call('page_click', BUY);
  answer('deny');
  await world.box.request('policy_restrict', { patch: { confirmGraceMs: 0 } });
  expect([await outcome('page_click', BUY), shop.bought]).toEqual(['USER_DENIED', ['buy']]);
});

test('a prompt that is not answered in time denies', async () => {
  const shop = await world.enter('ask');
  await world.box.setPolicy({ confirmTimeoutMs: 500 });
  world.box.onPrompt = () => new Promise(() => {});
  await expect(world.session.call('page_click', BUY)).rejects.toMatchObject({
    code: 'USER_DENIED',
    message: expect.stringContaining('in time'),
  });
  expect(shop.bought).toEqual([]);
  await world.box.setPolicy({ confirmTimeoutMs: 120_000 });
});

test('Stop in a prompt ends the call, and refuses the next', async () => {
  const shop = await world.enter('ask');
  answer('stop');
  expect([await outcome('page_click', BUY), await outcome('tab_list', {})]).toEqual(['BRIDGE_KILLED', 'BRIDGE_KILLED']);
  expect(shop.bought).toEqual([]);
});
