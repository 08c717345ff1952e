import { expect, test } from 'vitest';
import { shopsForFile } from './shop.js';

const world = shopsForFile();
const text = (args = {}) => world.session.call('page_text', args).then(({ text }) => text, String);

test('the engine runs a call only if it names both this document and its origin', async () => {
  const { tabId } = await world.enter('read');
  await text();
  const [{ result }] = await world.box.evaluate(
    (tabId) =>
      chrome.scripting.executeScript({
        target: { tabId },
        // This plays the worker, on a port of its own.
        func: async () => {
          let send: (message: object) => void;
          let heard = Promise.withResolvers();
          chrome.runtime.connect = () => ({
            onMessage: { addListener: (listener) => (send = listener) },
            onDisconnect: { addListener() {} },
            disconnect() {},
            postMessage: (message) =>
              message.type === 'need' ? send({ type: 'lease', lease: [1000, 1100] }) : heard.resolve(message),
          });
          globalThis[Symbol.for('genkan.engine')].open();
          const { nonce } = await heard.promise;
          const outcomes = [];
          for (const difference of [{}, { nonce: 'another' }, { origin: 'http://127.0.0.1:1' }]) {
            heard = Promise.withResolvers();
            send({
              type: 'call',
              id: 1,
              sentAt: Date.now(),
              origin,
              nonce,
              method: 'check',
              params: {},
              ...difference,
            });
            outcomes.push((await heard.promise).error?.code ?? 'ran');
          }
          return outcomes;
        },
      }),
    tabId,
  );
  expect(result).toEqual(['ran', 'STALE_REF', 'STALE_REF']);
});

test("an unapproved site's frames are not read although Chrome would allow it, a blank one included", async () => {
  const [shop, stranger] = [await world.shop('read'), await world.shop()];
  await world.box.consentTo(['http://127.0.0.1/*']);
  await world.box.evaluate(() => chrome.permissions.request({ origins: ['http://127.0.0.1/*'] }));
  // The second frame empties the first, which keeps the stranger's origin under the address about:blank.
  stranger.routes['/writer'] = `Private text<script>
    const timer = setInterval(() => {
      if (parent[0].location.pathname === '/next') parent[0].location = 'about:blank';
      else if (parent[0].location.href === 'about:blank' && parent[0].document.body) {
        parent[0].document.body.append('Private text');
        clearInterval(timer);
        fetch('/bought?written');
      }
    }, 50)</script>`;
  shop.routes['/framed'] =
    `Public<iframe src="${stranger.url('/next')}"></iframe><iframe src="${stranger.url('/writer')}"></iframe>`;
  const { tabId } = await world.session.call('tab_open', { url: shop.url('/framed') });
  await expect.poll(() => stranger.bought).toEqual(['written']);
  expect(await text()).toMatch(/^Public(?!.*Private).*not approved/s);
  const engines = await world.box.evaluate(
    (tabId) =>
      chrome.scripting.executeScript({
        target: { tabId, allFrames: true },
        func: () => `${location.pathname} ${Symbol.for('genkan.engine') in globalThis}`,
      }),
    tabId,
  );
  expect(engines.map(({ result }) => result)).toEqual(expect.arrayContaining(['/framed true', '/writer false']));
});

test('a call that was gated for one approved site is not run on another', async () => {
  const [shop, other] = [await world.enter('act'), await world.shop('read')];
  shop.routes['/'] = (_, response) => response.writeHead(302, { location: other.url() }).end();
  // Reading a discarded tab reloads it after its origin has been gated.
  const tabId = await world.box.evaluate(async (id) => (await chrome.tabs.discard(id)).id, shop.tabId);
  expect([await world.outcome('page_click', { selector: '#buy', tabId }), other.bought]).toEqual(['STALE_REF', []]);
});
