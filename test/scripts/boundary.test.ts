import { expect, test } from 'vitest';
import { scriptsForFile } from './support.js';

const world = scriptsForFile();

/** A page that knows its channel's key, with `forge(fields)`, and `settle()` to wait until the worker has read all. */
async function openOverheard() {
  const tab = await world.open('/?overheard');
  const genuine = await tab.app(async () => {
    await api.values.set('mark', 'first');
    const call = overheard.findLast(({ type }) => type === 'call');
    globalThis.forge = (detail) => performance.dispatchEvent(new CustomEvent(channel, { detail }));
    globalThis.settle = () => api.values.set('settled', true).then(() => api.values.get('mark'));
    return call;
  });
  return { ...tab, genuine };
}

const writeOf = (key, value) => JSON.stringify(['object', 'key', key, 'value', JSON.stringify(value)]);
const forged = (tab, fields) =>
  JSON.stringify({ ...tab.genuine, id: 900, params: writeOf('mark', 'forged'), ...fields });
const markAfter = (tab, ...texts) =>
  tab.app((texts) => {
    for (const text of texts) forge(text);
    return settle();
  }, texts);

test('a page that knows the key can do what its MAIN script may, and a number works only once', async () => {
  const tab = await openOverheard();
  expect(await markAfter(tab, forged(tab, { seq: 500 }))).toBe('forged');
  await tab.app(() => api.values.set('mark', 'second'));
  const replays = [JSON.stringify(tab.genuine), ...[500, 1, 0, -1, 501.5].map((seq) => forged(tab, { seq }))];
  expect(await markAfter(tab, ...replays)).toBe('second');
});

test('a number that was never used is refused once it is behind the window', async () => {
  const tab = await openOverheard();
  await tab.app(
    (texts) => texts.forEach(forge),
    [
      forged(tab, { seq: 5000, id: 901, params: writeOf('mark', 'ahead') }),
      forged(tab, { seq: 600 }),
      forged(tab, { seq: 4999, id: 902, params: writeOf('done', 1) }),
    ],
  );
  await expect.poll(() => tab.app(() => api.values.get('done'))).toBe(1);
  expect(await tab.app(() => api.values.get('mark'))).toBe('ahead');
});

test('a message cannot name an identity, a grant or another API', async () => {
  const tab = await openOverheard();
  const claims = [
    { script: 'vault' },
    { grants: { values: 'write' } },
    { origin: world.remote.origin },
    { api: 'tabs' },
  ];
  const texts = claims.map((claim, index) => forged(tab, { seq: 500 + index, ...claim }));
  const fetchOf = (...fields) => ({ api: 'fetch', params: JSON.stringify(['object', 'url', ...fields]) });
  texts.push(
    forged(tab, { seq: 510, params: JSON.stringify(['object', 'key', 'mark', 'value', '1', 'script', 'vault']) }),
    forged(tab, { seq: 511, ...fetchOf(world.other.url()) }),
    forged(tab, { seq: 512, ...fetchOf(world.remote.url(), 'credentials', 'include') }),
    JSON.stringify(await helloOf('vault')),
  );
  expect(await markAfter(tab, ...texts)).toBe('first');
  expect([await tab.vault(() => api.values.get('mark')), world.other.requests, world.remote.requests]).toEqual([
    null,
    [],
    [],
  ]);
});

test('a handle is worth nothing in another document, or after the worker has restarted', async () => {
  const [first, second] = [await openOverheard(), await openOverheard()];
  expect(await markAfter(second, forged(first, { seq: 500 }))).toBe('first');
  await world.box.stopWorker();
  await expect.poll(() => second.app(() => settle()), { timeout: 10_000 }).toBe('first');
  expect(await markAfter(second, forged(second, { seq: 500 }))).toBe('first');
});

test('accessors, proxies, `__proto__` keys and malformed values get nowhere', async () => {
  const tab = await openOverheard();
  const text = forged(tab, { seq: 500 });
  const touched = await tab.app((text) => {
    let touched = 0;
    forge(JSON.parse(text));
    forge({
      toString: () => text,
      get length() {
        return ++touched;
      },
    });
    forge(new Proxy({}, { get: () => text }));
    forge(Object(text));
    return touched;
  }, text);
  const withValue = (seq, value) =>
    forged(tab, { seq, params: JSON.stringify(['object', 'key', 'mark', 'value', value]) });
  const texts = [
    text.replace('{', '{"__proto__":{"script":"vault"},'),
    withValue(501, '{"__proto__":1}'),
    withValue(502, `${'["array",'.repeat(5000)}1${']'.repeat(5000)}`),
    withValue(503, '");alert(1);("'.repeat(2)),
  ];
  expect([await markAfter(tab, ...texts), touched <= 1]).toEqual(['first', true]);
});

async function helloOf(script) {
  const { js } = (await world.registered()).find(({ id }) => id === `genkan.${script}.USER_SCRIPT`);
  return JSON.parse(JSON.parse(js[0].code.match(/"\{\\"type\\":\\"hello.*?\}"/)[0]));
}

test('only the current wrapper, in a top document, gets a binding', async () => {
  world.site.routes['/framed'] = '<iframe src="/"></iframe>';
  const tab = await world.open('/framed');
  const [reader, vault] = [await helloOf('reader'), await helloOf('vault')];
  const greet = (hello) =>
    new Promise((resolve) => {
      const port = chrome.runtime.connect({ name: 'genkan-page-script' });
      port.onMessage.addListener((text) => resolve(JSON.parse(text).code ?? JSON.parse(text).type));
      port.postMessage(JSON.stringify(hello));
    });
  expect(await tab.reader(greet, { ...reader, revision: 'older' })).toBe('PROTOCOL_MISMATCH');
  expect(await tab.reader(greet, { ...vault, token: reader.token })).toBe('PROTOCOL_MISMATCH');
  expect(await tab.reader(greet, { ...reader, script: 'vault' })).toBe('PROTOCOL_MISMATCH');
  const everywhere = await world.box.evaluate(
    (tabId, code) =>
      chrome.userScripts.execute({ target: { tabId, allFrames: true }, worldId: 'genkan.reader', js: [{ code }] }),
    tab.id,
    `(${greet})(${JSON.stringify(reader)})`,
  );
  expect(everywhere.sort((a, b) => a.frameId - b.frameId).map(({ result }) => result)).toEqual([
    'bound',
    'SITE_NOT_ALLOWED',
  ]);
});

test("a page that runs its own copy of the wrapper gets no binding, and the wrapper's source holds no token", async () => {
  const { js } = (await world.registered()).find(({ id }) => id === 'genkan.app.MAIN');
  expect(js[0].code).not.toContain((await helloOf('app')).token);
  world.site.routes['/copy.js'] = `var genuine = api; ${js[0].code}; api.values.set('mark', 'copy');`;
  world.site.routes['/swapped'] = '<script src="/copy.js"></script>';
  const tab = await world.open('/swapped');
  const outcome = await tab.app(async () => {
    await genuine.values.set('settled', true);
    return [api.values.get('mark'), genuine.values.get('mark') === 'copy'];
  });
  expect(outcome).toEqual(['copy', false]);
});

/** Wraps every method and accessor of the common built-ins, and notes all that passes through them. */
function patchEverything() {
  const { apply, construct, defineProperty, getOwnPropertyDescriptor, ownKeys } = Reflect;
  const { values } = Object;
  globalThis.noted = '';
  const note = (value, depth) => {
    if (typeof value === 'string') noted += ` ${value}`;
    if (typeof value !== 'object' || !value || depth === 0 || value === globalThis) return;
    const inner = values(value);
    for (let index = 0; index < inner.length; index++) note(inner[index], depth - 1);
  };
  const spy = (original) =>
    new Proxy(original, {
      __proto__: null,
      apply(target, self, args) {
        const result = apply(target, self, args);
        note([self, args, result], 4);
        return result;
      },
      construct: (target, args) => note(args, 3) ?? construct(target, args),
    });
  const classes = [Object, Array, String, Function, Map, Set, Promise, RegExp, EventTarget, Event, CustomEvent];
  const owners = [
    JSON,
    Reflect,
    Object.getPrototypeOf([].values()),
    ...classes,
    ...classes.map((each) => each.prototype),
  ];
  const patches = owners.flatMap((owner) =>
    ownKeys(owner).map((key) => ({ owner, key, found: { __proto__: null, ...getOwnPropertyDescriptor(owner, key) } })),
  );
  for (const { owner, key, found } of patches) {
    if (key === 'constructor' || key === Symbol.species || (owner === RegExp && found.get)) continue;
    if (typeof found.value === 'function') found.value = spy(found.value);
    if (found.get) found.get = spy(found.get);
    defineProperty(owner, key, found);
  }
  for (const name of ['CustomEvent', 'queueMicrotask', 'setTimeout']) globalThis[name] = spy(globalThis[name]);
  for (const key of ['toJSON', 'then', 'handle', 'seq', 'bubbles', 'value', 'get', 'key', 'signal', 'ifUnchanged']) {
    const get = function () {
      note(this, 2);
      note(event?.type, 1);
      return key === 'toJSON' ? () => 'replaced' : undefined;
    };
    defineProperty(Object.prototype, key, { __proto__: null, get, set: (value) => note(value, 2) });
  }
}

test('a page that patches every prototype neither sees nor changes what the scripts send', async () => {
  world.remote.routes['/answer'] = 'PRIVATE response';
  world.site.routes['/patched'] = `<body><script>(${patchEverything})();
    (async () => {
      JSON.stringify('the spy works');
      api.values.onChange(() => { noted += event?.type; });
      await api.values.set('kept', { list: ['PRIVATE value'] });
      const { text } = await api.fetch('${world.remote.url('/answer')}');
      document.body.dataset.same = text === 'PRIVATE response' && api.values.get('kept').list[0] === 'PRIVATE value';
    })();
  </script>`;
  const tab = await world.open('/patched');
  await expect.poll(() => tab.vault(() => document.body.dataset.same)).toBe('true');
  for (const script of ['app', 'vault']) {
    expect(await world.call('page_tool_call', { name: `${script}/echo`, args: { n: [1] } })).toContain('{"n":[1]}');
  }
  await tab.vault(() => api.values.set('kept', 'PRIVATE too'));
  const noted = await tab.app(() => noted);
  expect(noted).toContain('the spy works');
  expect(noted.match(/.{0,80}(PRIVATE value|PRIVATE too|:out|:in\b|[\da-f]{64}).{0,80}/g)).toBe(null);
  expect(await (await world.open()).app(() => api.values.get('kept'))).toEqual({ list: ['PRIVATE value'] });
});
