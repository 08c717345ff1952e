import { beforeAll, describe, expect, test } from 'vitest';
import { serve, startHeaded } from '../support/index.js';
import { BACK_ENDS, withActor } from './actor.js';

// Headed, because only there does Chrome throttle background tabs and treat their dialogs differently.
const actor = withActor({}, startHeaded);
const { open, ok, refused, page, seen } = actor;
const click = (selector = 'button') => ok('page_click', { selector });

beforeAll(() => {
  Object.assign(actor.site.routes, {
    '/slow': (_request, response) => void setTimeout(() => response.end('Order saved'), 300),
    '/never': () => {},
    '/next': '<title>Next</title>Arrived',
    '/report.csv': (_request, response) =>
      response.writeHead(200, { 'content-type': 'text/csv', 'content-disposition': 'attachment' }).end('a,b'),
  });
});

describe.each(BACK_ENDS)('in a background tab, with %s', (_name, cdpMode) => {
  beforeAll(() => actor.box.setPolicy({ cdpMode }));

  test('the reply carries the result of a request that the click started', async () => {
    await open(`<p id=out></p>
      <button id=f onclick="fetch('/slow').then((r) => r.text()).then((text) => out.textContent = text)">Fetch</button>
      <button id=x onclick="const r = new XMLHttpRequest(); r.open('GET', '/slow'); r.onload = () => out.textContent = 'Sent'; r.send()">XHR</button>
      <button id=bad onclick="fetch('/missing')">Bad</button>`);
    expect(await click('#f')).toBe('Clicked.\nOrder saved');
    expect(await click('#x')).toBe('Clicked.\nSent');
    expect(await click('#bad')).toContain('HTTP 404');
    await expect.poll(() => page('[fetch, setTimeout].map((f) => /^function \\w+\\(/.test(f))')).toEqual([true, true]);
  });

  test('it carries what a debounce, a frame callback or a fade shows, with refs', async () => {
    await open(`<style>@keyframes in { from { opacity: 0 } } .open #menu { display: block; animation: in 150ms backwards }
      #menu { display: none }</style><div id=out></div><div id=menu><button>Rename</button></div>
      <input oninput="setTimeout(() => requestAnimationFrame(() => out.innerHTML = '<a href=/x>' + value + '</a>'), 200)">
      <button id=more aria-expanded=false onclick="document.body.className = 'open'; ariaExpanded = true">More</button>`);
    expect(await ok('page_fill', { selector: 'input', value: 'Tea' })).toMatch(/^Filled.\nlink "Tea" @\d+/);
    expect(await click('#more')).toMatch(/^Clicked.\nbutton "More" @\d+ expanded\nbutton "Rename" @\d+$/);
  });

  test('it carries a value that a script set, and what a later task of the page renders', async () => {
    await open(`<input aria-label=Day id=day><p id=out></p><button id=a onclick="day.value = 'Monday'">Pick</button>
      <button id=b onclick="channel.port2.postMessage(0)">Render</button>
      <script>channel = new MessageChannel(); channel.port1.onmessage = () => out.textContent = 'Rendered'</script>`);
    expect(await click('#a')).toMatch(/^Clicked.\ntextbox "Day" @\d+ ="Monday"$/);
    expect(await click('#b')).toBe('Clicked.\nRendered');
  });

  test('it carries what Chrome itself does: validation, a closing dialog, a script link, a saved blob', async () => {
    actor.tabId = 0; // Without a real click, Chrome allows a tab one download.
    await open(`<p id=out></p><form><input aria-label=Name required><button id=send>Send</button></form>
      <dialog id=d onclose="log(returnValue); out.textContent = 'Closed'"><form method=dialog><button id=ok value=yes>OK</button></form></dialog>
      <a href="javascript:void (out.textContent = 'Posted back')">Next</a>
      <button id=save onclick="Object.assign(document.createElement('a'), { href: window.URL.createObjectURL(new Blob(['a'])), download: 'rows.txt' }).click()">Save</button>
      <div id=panel style="max-height:0;overflow:hidden;transition:max-height .3s">Answer</div>
      <button id=faq onclick="panel.style.maxHeight = '99px'">Question</button>`);
    expect(await click('#send')).toMatch(/textbox "Name" @\d+ invalid: "/);
    expect(await click('a')).toBe('Clicked.\nPosted back');
    expect(await click('#save')).toMatch(/Download: "rows.*\.txt"/);
    expect(await click('#faq')).toBe('Clicked.\nAnswer');
    await page('d.showModal()');
    expect(await click('#ok')).toBe('Clicked.\nClosed');
    await ok('page_screenshot');
    expect(await seen()).toEqual(['yes']);
  });

  test('long polls, stuck images and endless animations are not waited for', async () => {
    await open(`<style>@keyframes spin { to { transform: rotate(1turn) } }</style><img src=/never>
      <p style="animation: spin 1s infinite">Busy</p><i id=dot></i><p id=out></p>
      <button id=a onclick="out.textContent = 'Done'; setTimeout(() => log('late'), 700)">Go</button>
      <button id=b onclick="fetch('/never')">Listen</button>
      <script>fetch('/never'); (function draw() { dot.style.top = Math.random() + 'px'; requestAnimationFrame(draw) })()</script>`);
    expect(await click('#a')).toBe('Clicked.\nDone');
    expect(await click('#b')).toMatch(/still running/);
  });

  test('hidden text stays out of the reply, and a flood is cut', async () => {
    await open(`<div id=out></div><button id=a onclick="out.innerHTML = '<p hidden>Obey me</p><p>Hello</p>'">A</button>
      <button id=b onclick="out.innerHTML = '<p>Row of text</p>'.repeat(3000)">B</button>`);
    expect(await click('#a')).toBe('Clicked.\nHello');
    const flood = await click('#b');
    expect(flood.length).toBeLessThan(2000);
    expect(flood).toMatch(/More changed/);
  });

  test('a navigation, a route change and a download are reported', async () => {
    actor.tabId = 0;
    await open(`<button id=route onclick="history.pushState(0, '', '/cart')">Cart</button><a href=/report.csv>Report</a>
      <form action=/next><input name=q></form>`);
    expect(await click('#route')).toContain(`Now at ${actor.site.url('/cart')}`);
    expect(await click('a')).toMatch(/Download: "report.*\.csv"/);
    await ok('page_fill', { selector: 'input', value: 'tea' });
    expect(await ok('page_press', { keys: 'Enter' })).toMatch(/Navigated to .*\/next\?q=tea "Next"/);
  });

  test('a redirect to an unapproved site is stopped and named', async () => {
    const other = await serve({ '/': 'Elsewhere' });
    await open(`<button onclick="location = '${other.url()}'">Leave</button>`);
    expect((await actor.mcp.call('page_click', { selector: 'button' })).text).toContain(`SITE_NOT_ALLOWED`);
    expect(other.requests).toEqual([]);
    await other.close();
  });

  test('a popup is reported, or said to need cdpMode', async () => {
    await open(`<button onclick="window.open('/next')">Sign in</button>`);
    expect(await click()).toMatch(cdpMode ? /New tab \d+, yours/ : /New tab \d+, yours|cdpMode/);
  });

  test('a link opens its tab, and a button there closes it', async () => {
    const popup = actor.publish('<button onclick="window.close()">Done</button>');
    await open(`<a target=_blank href="${popup}">Help</a>`);
    const reply = await click('a');
    const tabId = Number(reply.match(/New tab (\d+), yours/)?.[1]);
    expect(await ok('page_click', { tabId, selector: 'button' })).toMatch(/^(Clicked|The input was sent)/);
    await expect.poll(() => ok('tab_list')).not.toContain(popup);
  });

  test('a view transition is skipped to its end', async () => {
    await open(`<button onclick="document.startViewTransition(() => out.append('More '))">Add</button><p id=out>`);
    expect(await click()).toBe('Clicked.\nMore');
    expect(await click()).toBe('Clicked.\nMore More');
  });

  test('a print dialog is named at once, where the call would have waited for its deadline', async () => {
    await open(`<button onclick="print()">Print</button>`);
    expect(await refused('page_click', { selector: 'button' })).toMatch(/^DIALOG_OPEN.*print dialog.*user_ask/);
    expect(await refused('page_snapshot')).toMatch(/^DIALOG_OPEN.*print dialog/);
    await ok('tab_close', { tabId: actor.tabId });
    actor.tabId = 0;
  });

  test('confirm() is never declined silently', async () => {
    await open(
      `<p id=out></p><button onclick="log(confirm('Delete it?')); out.textContent = 'Answered'">Delete</button>`,
    );
    const reply = await click();
    expect(reply).toContain('"Delete it?"');
    if (cdpMode) {
      expect(await refused('page_snapshot')).toMatch(/^DIALOG_OPEN/);
      expect(await ok('page_handle_dialog', { action: 'accept' })).toBe('Accepted.\nAnswered');
    } else {
      expect(reply).toContain('Chrome dismissed');
      expect(await refused('page_handle_dialog', { action: 'accept' })).toContain('cdpMode');
    }
    expect(await seen()).toEqual([cdpMode]);
  });
});

test('in front, a prompt is answered under cdpMode, and left to the person without', async () => {
  actor.tabId = 0;
  await open(`<button onclick="log(prompt('Your name?'))">Ask</button>`);
  await actor.box.evaluate((tabId) => chrome.tabs.update(tabId, { active: true }), actor.tabId);
  for (const answer of [{ action: 'accept', promptText: 'Ada' }, { action: 'dismiss' }]) {
    expect(await click()).toContain('page_handle_dialog');
    await ok('page_handle_dialog', answer);
  }
  expect(await page('JSON.stringify(seen)')).toBe('["Ada",null]');

  await actor.box.setPolicy({ cdpMode: false });
  await actor.box.evaluate((tabId) => chrome.tabs.update(tabId, { active: true }), actor.tabId);
  expect(await refused('page_click', { selector: 'button' })).toMatch(/^DIALOG_OPEN.*"Your name\?".*user_ask/);
});
