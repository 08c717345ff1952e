import { createHash, randomBytes } from 'node:crypto';
import { mkdtemp, readFile, realpath, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, beforeEach, expect, test } from 'vitest';
import { CLI, type Site, serve } from '../support/index.js';
import { withActor } from './actor.js';

const temporary = async () => realpath(await mkdtemp(join(tmpdir(), 'genkan-acting-')));
const [files, stranger] = [await temporary(), await temporary()];

/** Another extension, which like a password manager puts a frame of its own into some pages. */
async function startWithStranger(options) {
  const matches = ['http://127.0.0.1/*'];
  const manifest = {
    manifest_version: 3,
    name: 'Stranger',
    version: '1',
    content_scripts: [{ matches, js: ['insert.js'] }],
    web_accessible_resources: [{ matches, resources: ['frame.html'] }],
  };
  await writeFile(join(stranger, 'manifest.json'), JSON.stringify(manifest));
  await writeFile(join(stranger, 'frame.html'), 'Saved logins');
  await writeFile(
    join(stranger, 'insert.js'),
    `const frame = document.createElement('iframe');
    frame.src = chrome.runtime.getURL('frame.html');
    frame.onload = () => document.body.append('Framed');
    document.querySelector('#logins')?.append(frame);`,
  );
  return startSandbox({ ...options, browserArgs: [`--load-extension=${join(CLI, '../extension')},${stranger}`] });
}

const actor = withActor({ policy: { cdpMode: true, fileUpload: true, uploadRoots: [files] } }, startWithStranger);
const { open, ok, refused, page, seen } = actor;
let asking: Site;
let unapproved: Site;
let prompts: string[];

const answer = (choice, before = async (_prompt) => {}) => {
  actor.box.onPrompt = async (prompt) => {
    prompts.push(`${prompt.kind}: ${prompt.text}`);
    await before(prompt);
    return choice;
  };
};

beforeAll(async () => {
  asking = await serve({ '/next': '<title>Next</title>' });
  unapproved = await serve({}, 'localhost');
  await actor.box.setSite(asking.origin, 'ask');
});
beforeEach(() => {
  prompts = [];
  answer('deny');
});
afterAll(async () => {
  await Promise.all([
    asking.close(),
    unapproved.close(),
    ...[files, stranger].map((path) => rm(path, { recursive: true })),
  ]);
});

test('on a site at ask, fields and plain links are free, and no handler of a link runs', async () => {
  await open(
    `<input id=q><input id=tick type=checkbox><a id=js href=# onclick="log('js')">Delete</a>
    <a id=away href="${unapproved.url('/away')}">Away</a><a id=next href=/next onclick="fetch('/handler')">Next</a>`,
    asking,
  );
  await ok('page_click', { selector: '#q' });
  await ok('page_fill', { selector: '#q', value: 'tea' });
  expect(prompts).toEqual([]);
  expect(await refused('page_click', { selector: '#js' })).toMatch(/^USER_DENIED/);
  expect(await refused('page_fill', { selector: '#tick', value: 'true' })).toMatch(/^USER_DENIED/);
  expect(await refused('page_click', { selector: '#away' })).toMatch(/^SITE_NOT_ALLOWED/);
  expect(await page('[seen, tick.checked]')).toEqual([[], false]);
  expect(await ok('page_click', { selector: '#next' })).toContain('"Next"');
  expect(asking.requests).not.toContain('GET /handler');
  expect(unapproved.requests).toEqual([]);
});

test('a link is not followed in a tab that the person is using, where a redirect would go unchecked', async () => {
  asking.routes['/bounce'] = (_, response) => response.writeHead(302, { location: unapproved.url('/out') }).end();
  await open('<a href=/bounce>Next</a>', asking);
  let meanwhile = '';
  answer('allow', async () => {
    meanwhile = (await actor.mcp.call('page_click', { selector: 'a' })).text;
  });
  await ok('user_ask', { message: 'Please sign in' });
  expect(meanwhile).toMatch(/^TAB_OWNED: The person is using/);
  expect(unapproved.requests).toEqual([]);
});

test('a form that is pointed elsewhere while the person decides is not sent', async () => {
  await open(`<form action=/save onsubmit="log('sent'); return false"><button>Save</button></form>`, asking);
  answer('allow', () => page('$("form").action = "/delete"'));
  expect(await refused('page_click', { selector: 'button' })).toMatch(/changed/);
  expect(await seen()).toEqual([]);
});

test('a password is in no reply and cannot be copied out, and a paste is confirmed on a trusted site', async () => {
  await open(`<input id=pw aria-label=Word type=password oninput="out.textContent = 'You typed ' + value"><p id=out></p><input id=note>
    <button onclick="pw.type = 'text'">Show</button>`);
  const replies = [
    await ok('page_fill', { ref: await actor.ref('textbox "Word"'), value: 'correct horse 9' }),
    await ok('page_click', { selector: 'button' }),
    await ok('page_press', { selector: '#pw', keys: 'Backspace' }),
    await refused('page_press', { selector: '#pw', keys: 'ctrl+a ctrl+c' }),
    await refused('page_press', { selector: '#note', keys: 'Shift+Tab Shift+Delete' }),
    await readFile(join(actor.box.home, 'audit.log'), 'utf8'),
  ];
  expect(await page('pw.value')).toBe('correct horse ');
  expect(replies.join()).not.toContain('horse');
  expect(prompts).toEqual([]);
  expect(await refused('page_press', { selector: '#note', keys: 'Shift+Insert' })).toMatch(/^USER_DENIED/);
  expect(await refused('page_click', { selector: '#note', button: 'middle' })).toMatch(/^USER_DENIED/);
});

test('neither clicks nor keys go into an unapproved frame', async () => {
  const inner = actor.publish(`<input onkeydown="key === 'x' && fetch('/key')" onclick="fetch('/click')">`, unapproved);
  await open(`<iframe style="position:fixed;top:0;left:0" src="${inner}" onload="out.append('Ready')"></iframe>
    <p id=out style="margin-top:200px"><input id=mine>`);
  await ok('page_wait_for', { text: 'Ready' });
  expect(await refused('page_click', { x: 30, y: 20 })).toMatch(/^SITE_NOT_ALLOWED/);
  expect(await refused('page_press', { selector: '#mine', keys: 'Shift+Tab x' })).toMatch(/step 2.*frame/);
  expect(await refused('page_press', { keys: 'x' })).toMatch(/^SITE_NOT_ALLOWED/);
  expect(unapproved.requests.join()).not.toMatch(/key|click/);
});

test('no key follows a Tab into an unapproved frame that is slow to take the focus', async () => {
  const inner = actor.publish(
    `<input onkeydown="key === 'x' && fetch('/slow-key')">
    <script>onmessage = () => { fetch('/busy'); for (const end = Date.now() + 700; Date.now() < end; ); }</script>`,
    unapproved,
  );
  await open(`<input id=mine onclick="frames[0].postMessage('', '*')">
    <iframe src="${inner.replace('127.0.0.1', 'localhost')}" onload="document.body.append('Ready')"></iframe>`);
  await ok('page_wait_for', { text: 'Ready' });
  await ok('page_click', { selector: '#mine' });
  await expect.poll(() => unapproved.requests.join()).toContain('busy');
  expect(await refused('page_press', { keys: 'Tab x' })).toMatch(/step 2.*frame/);
  expect(unapproved.requests.join()).not.toContain('slow-key');
});

const UPLOADER = `<script>take = async (file) => log([file.name, file.type,
    new Uint8Array(await crypto.subtle.digest('SHA-256', await file.arrayBuffer())).toHex()])</script>
  <div><input type=file hidden onchange="take(files[0])"><button onclick="$('input').click()">Attach</button></div>
  <a id=loose href=# onclick="const input = document.createElement('input'); input.type = 'file';
    input.onchange = () => take(input.files[0]); input.click(); return false">Browse</a>
  <p id=zone ondragover="return false" ondrop="take(event.dataTransfer.files[0]); return false">Drop here</p>`;
const sha256 = (data) => createHash('sha256').update(data).digest('hex');

test('a file of 50 MB arrives whole, and an empty one can be dropped', async () => {
  const bytes = randomBytes(50 * 1024 * 1024);
  await writeFile(join(files, '報告 1.pdf'), bytes);
  await writeFile(join(files, 'empty.txt'), '');
  await open(UPLOADER);
  expect(await ok('page_click', { selector: 'button' })).toMatch(/page_upload on @\d+/);
  answer('allow');
  await ok('page_upload', { selector: '#zone', path: join(files, 'empty.txt') });
  await ok('page_upload', { selector: 'button', path: join(files, '報告 1.pdf') });
  await expect.poll(seen, { timeout: 20_000 }).toEqual([
    ['empty.txt', 'text/plain', sha256('')],
    ['報告 1.pdf', 'application/pdf', sha256(bytes)],
  ]);
  expect(prompts[1]).toMatch(/^presence: .*報告 1\.pdf/s);
});

test('a link that leads out of the upload folder gives only what the person picks', async () => {
  await symlink(join(stranger, 'manifest.json'), join(files, 'link.json'));
  await open(UPLOADER);
  answer('allow', ({ screen }) => screen.pickFile('input[type=file]', join(stranger, 'frame.html')));
  const [ref] = (await ok('page_click', { selector: '#loose' })).match(/@\d+/);
  await ok('page_upload', { ref, path: join(files, 'link.json') });
  await expect.poll(seen).toEqual([['frame.html', 'text/html', sha256('Saved logins')]]);
});

test.each(['arrives while it is attached', 'is there first'])(
  "when another extension's frame %s, input falls back from the debugger and says so",
  async (when) => {
    if (when === 'is there first') actor.tabId = 0;
    await open(`<button onclick="log(event.isTrusted)">Go</button><div id=logins></div>`);
    await ok('page_wait_for', { text: 'Framed' });
    expect(await ok('page_click', { selector: 'button' })).toContain('DOM events were used');
    expect(await seen()).toEqual([false]);
  },
);
