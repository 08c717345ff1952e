import { getEncoding } from 'js-tiktoken';
import { describe, expect, it } from 'vitest';
import { refOf } from '../support/index.js';
import { linesOf, setUpReader } from './reader.js';

const reader = setUpReader();

describe('a snapshot', () => {
  it('gives controls their roles, names, states and values, in reading order', async () => {
    const text = await reader.snapshot(`
      <nav aria-label="Site"><a href="/a" aria-current="page">Home</a></nav>
      <h1>Orders</h1><p>See <a href="/b">the <b>terms</b></a>, then pay.</p>
      <button><span aria-hidden="true">★</span><span><span>Save</span> <span>draft</span></span><i hidden>x</i></button>
      <p><label>Email <input value="ada@example.test" required></label>
      <p><label for="g">Gift</label><input id="g" type="checkbox" checked>
      <p><span id="a" hidden>Ship</span><span id="b" hidden>to</span><select aria-labelledby="a b"><option>Oslo<option selected>Rome</select>
      <p><input type="date" title="Day" value="2024-02-03"> <button disabled aria-label="Close">Dismiss</button>
      <details><summary>More</summary>Folded</details>
      <div contenteditable aria-label="Note"><p>One</p><p>Two</p></div>
      <ol start="3"><li>Third</li></ol>
      <table><tr><th>Item<th>Note<th>Do<tr><td><div>Tea</div><div>green</div><td><td><button>Edit</button></table>`);
    expect(linesOf(text)).toEqual([
      '[nav "Site"]',
      'link "Home" @ current',
      '[/nav]',
      '# Orders',
      'See link "the terms" @, then pay.',
      'button "Save draft" @',
      'textbox "Email" @ ="ada@example.test" required',
      'checkbox "Gift" @ checked',
      'combobox "Ship to" @ ="Rome" options=["Oslo","Rome"]',
      'textbox "Day" @ ="2024-02-03" type=date button "Close" @ disabled shows "Dismiss"',
      'button "More" @ collapsed',
      'textbox "Note" @ ="One\\nTwo"',
      '3. Third',
      'Item | Note | Do',
      'Tea green | | button "Edit" @',
    ]);
  });

  it('counts text that CSS adds to a name, however many controls there are', async () => {
    const text =
      await reader.snapshot(`<style>@media screen { p > .new::after { content: " (" attr(title) ")" } }</style>
      ${'<p><a href="/" class="new" title="new">Item</a><p><a href="/">Item</a>'.repeat(100)}`);
    expect(linesOf(text)).toEqual(Array(100).fill(['link "Item (new)" @', 'link "Item" @']).flat());
  });

  it('lists controls that are nested, have no box, or show only their label', async () => {
    const text =
      await reader.snapshot(`<ul role="tree"><li role="treeitem">Root<ul role="group"><li role="treeitem">Leaf</ul></ul>
      <p><a href="/" style="display:contents;text-transform:capitalize">boxless</a><p><label><input type="checkbox" hidden checked>Styled</label>`);
    expect(linesOf(text)).toEqual([
      'treeitem "Root" @',
      'treeitem "Leaf" @',
      'link "Boxless" @',
      'checkbox "Styled" @ checked',
    ]);
  });

  it('gets to the bottom of a page nested a thousand deep', async () => {
    const text = await reader.snapshot(`<body><script>let at = document.body;
      for (let n = 0; n < 1200; n++) at = at.appendChild(document.createElement('div'));
      at.append('Bottom')</script>`);
    expect(text).toBe('Bottom');
  });

  it('reads open and closed shadow roots through their slots, and selectors reach in', async () => {
    const text = await reader.snapshot(`<x-a><b slot="s">Slotted</b><i>Unslotted</i></x-a><div id="c"></div><script>
      document.querySelector('x-a').attachShadow({ mode: 'open' }).innerHTML = '<button><slot name="s"></slot></button>';
      c.attachShadow({ mode: 'closed' }).innerHTML = '<label for="i">Inner</label><input id="i">';</script>`);
    expect(linesOf(text)).toEqual(['button "Slotted" @', 'textbox "Inner" @']);
    expect(await reader.mcp.ok('page_snapshot', { selector: '#i' })).toBe(text.split('\n')[1]);
  });

  it('reads the closed root of a span, the open root of a token of code, and a button inside a link', async () => {
    const text = await reader.snapshot(`<p><span id="s">Light</span><pre><span id="t">light</span></pre>
      <a href="/"><span>Card</span> <button>Pin</button></a><script>
      s.attachShadow({ mode: 'closed' }).innerHTML = '<slot></slot> and dark';
      t.attachShadow({ mode: 'open' }).innerHTML = 'token';</script>`);
    expect(linesOf(text)).toEqual(['Light and dark', 'token', 'link "Card Pin" @ button "Pin" @']);
  });

  it('gives a ref to a div that is clicked or scrolls, and puts a modal first', async () => {
    const text = await reader.snapshot(`<div style="cursor:pointer"><span>Open</span> card</div>
      <div style="height:30px;overflow:auto"><p style="margin-bottom:200px">Top</p><p>Bottom</p></div>
      <dialog aria-label="Sure?"><button>Yes</button></dialog><script>document.querySelector('dialog').showModal()</script>`);
    expect(linesOf(text)).toEqual([
      '[modal dialog "Sure?"]',
      'button "Yes" @',
      '[/dialog]',
      '[behind the dialog]',
      'clickable "Open card" @',
      'scrollable "" @ at 0%',
      'Top',
      'Bottom',
    ]);
  });

  it('keeps refs across snapshots, and never gives one to another element', async () => {
    const html = `<button>Go</button><button>Stay</button>
      <script>onpoke = () => { document.querySelector('button').outerHTML = '<button>New</button>' }; addEventListener('poke', onpoke)</script>`;
    const first = await reader.snapshot(html);
    await reader.poke();
    await reader.mcp.ok('page_wait_for', { text: 'New' });
    const second = await reader.mcp.ok('page_snapshot');
    const [gone, kept] = [refOf(first, 'button "Go"'), refOf(first, 'button "Stay"')];
    expect(refOf(second, 'button "Stay"')).toBe(kept);
    expect((await reader.mcp.call('page_snapshot', { ref: gone })).text).toMatch(/^STALE_REF/);
    await reader.snapshot(html);
    expect((await reader.mcp.call('page_snapshot', { ref: kept })).text).toMatch(/^STALE_REF/);
  });

  it('refuses a selector that is invalid, matches nothing, or matches several, giving their refs', async () => {
    const text = await reader.snapshot('<button>A</button><button>B</button>');
    const refusal = async (selector) => (await reader.mcp.call('page_snapshot', { selector })).text;
    expect(await refusal('button')).toContain(`button "B" ${refOf(text, 'button "B"')}`);
    expect(await refusal('button:has-text("A")')).toMatch(/^INVALID_ARGUMENT: .* is not a CSS selector/);
    expect(await refusal('a')).toMatch(/^NOT_ACTIONABLE: Nothing matches/);
  });

  it('lists only controls and headings on request', async () => {
    const html = '<h2>Cart</h2><p>Words <a href="/">Back</a></p><table><tr><td>Tea<td><button>Drop</button></table>';
    expect(linesOf(await reader.snapshot(html, { controlsOnly: true }))).toEqual([
      '## Cart',
      'link "Back" @',
      'button "Drop" @',
    ]);
  });

  it("takes roles and names from Chrome's tree when precise, with the same refs", async () => {
    const plain =
      await reader.snapshot(`<button>Plain</button><x-toggle></x-toggle><p style="opacity:0">Unseen</p><script>
      customElements.define('x-toggle', class extends HTMLElement { constructor() { super();
        Object.assign(this.attachInternals(), { role: 'switch', ariaLabel: 'Dark mode' });
        this.attachShadow({ mode: 'closed' }).innerHTML = '<span>Dark</span>'; } })</script>`);
    const precise = await reader.mcp.ok('page_snapshot_precise');
    expect(linesOf(precise)).toEqual(['button "Plain" @ switch "Dark mode" @']);
    expect(refOf(precise, 'button "Plain"')).toBe(refOf(plain, 'button "Plain"'));
    expect(await reader.mcp.ok('page_text', { ref: refOf(precise, 'switch "Dark mode"') })).toBe('Dark');
  });
});

describe('frames', () => {
  it('do not hold up the page when they never answer or never finish', async () => {
    const { site } = reader;
    site.routes['/silent'] = () => {};
    site.routes['/endless'] = (_, response) => response.write(`<!doctype html><p>So far</p>${' '.repeat(2000)}`);
    await reader.open(`Top<iframe src="/silent"></iframe><iframe src="/endless"></iframe>`);
    await reader.mcp.ok('page_wait_for', { text: 'So far' });
    const unloaded = `[frame ${site.origin}: not loaded]`;
    expect(linesOf(await reader.mcp.ok('page_snapshot'))).toEqual([
      'Top',
      unloaded,
      `[frame ${site.origin}]`,
      'So far',
      '[/frame]',
    ]);
  });

  it('are read in place when approved: cross-origin, srcdoc, nested and in a shadow root', async () => {
    const { partner, site, stranger, publish } = reader;
    const form = publish(`<label>City <input></label><iframe src="${publish('Deep')}"></iframe>`, partner);
    const secret = publish('<button>Private</button>', stranger);
    site.routes['/moved'] = (_, response) => response.writeHead(302, { location: secret }).end();
    await reader.open(`<iframe src="${form}" height="300"></iframe><iframe srcdoc="<button>Inline</button>"></iframe>
      <iframe src="/moved"></iframe><iframe src="data:text/html,Private"></iframe><div id="h"></div><script>
      h.attachShadow({ mode: 'closed' }).innerHTML = '<iframe src="${publish('Shadowed', partner)}"></iframe>';
      onload = () => document.body.append('Loaded')</script>`);
    await reader.mcp.ok('page_wait_for', { text: 'Loaded' });
    const text = await reader.mcp.ok('page_snapshot');
    expect(linesOf(text)).toEqual([
      ...[`[frame ${partner.origin}]`, 'textbox "City" @', `[frame ${site.origin}]`, 'Deep', '[/frame]', '[/frame]'],
      ...[`[frame ${site.origin}]`, 'button "Inline" @', '[/frame]'],
      `[frame ${stranger.origin}: not approved]`,
      '[frame without a web origin: not read]',
      ...[`[frame ${partner.origin}]`, 'Shadowed', '[/frame]'],
      'Loaded',
    ]);

    const ref = refOf(text, 'textbox "City"');
    expect(await reader.mcp.ok('page_snapshot', { ref })).toBe(`textbox "City" ${ref}`);
    expect(await reader.mcp.ok('page_snapshot', { selector: 'input' })).toBe(`textbox "City" ${ref}`);
    await reader.box.setSite(partner.origin, null);
    expect(await reader.mcp.ok('page_snapshot')).not.toMatch(/City|Deep|Shadowed/);
    expect((await reader.mcp.call('page_snapshot', { ref })).text).toMatch(/^STALE_REF/);
  });
});

describe('a table of 5,000 rows', () => {
  const rows = Array.from({ length: 5000 }, (_, n) => `<tr><td>Order ${n}<td>Paid<td><button>Edit</button>`);

  it('comes in bounded parts that add up to the whole', async () => {
    const tokens = getEncoding('o200k_base');
    const parts = [await reader.snapshot(`<h1>Orders</h1><table>${rows.join('')}</table>`)];
    expect(tokens.encode(parts[0]).length).toBeGreaterThan(6000);
    expect(tokens.encode(parts[0]).length).toBeLessThan(9000);
    for (let cursor = parts[0].match(/cursor="(.*)"/); cursor; cursor = parts.at(-1).match(/cursor="(.*)"/)) {
      parts.push(await reader.mcp.ok('page_snapshot', { cursor: cursor[1] }));
    }
    const whole = await reader.mcp.ok('page_snapshot', { maxTokens: 1_000_000 });
    expect(whole.split('\n')).toHaveLength(5001);
    expect(parts.map((part) => part.replace(/\n\[cut: .*\]$/, '')).join('\n')).toBe(whole);
    expect((await reader.mcp.call('page_snapshot', { cursor: 'x-1' })).text).toMatch(/^INVALID_ARGUMENT/);
  });

  it('can be searched', async () => {
    const found = await reader.mcp.ok('page_find', { text: 'order  4321' });
    expect(linesOf(found)).toEqual(['# Orders', 'Order 4321 | Paid | button "Edit" @']);
    expect(await reader.mcp.ok('page_find', { text: 'Edit', role: 'button' })).toContain('4975 more');
    expect(await reader.mcp.ok('page_find', { text: 'Edit', role: 'link' })).toMatch(/^No match with that role/);
  });
});

it('writes Markdown with links, lists, tables and code', async () => {
  await reader.open(`<h1>Guide</h1><p>Read <a href="/a(1)">this</a> <b>now</b>, or <code>run</code>.</p>
    <ul><li>One<ol><li>Two</li></ol></li></ul><table><tr><th>A<th>B<tr><td>1|2<td>3</table><pre>if x:\n\n  # y</pre>`);
  expect(await reader.mcp.ok('page_text')).toBe(
    [
      '# Guide',
      `Read [this](${reader.site.origin}/a%281%29) **now**, or \`run\`.`,
      '- One\n  1. Two',
      '| A | B |\n| --- | --- |\n| 1\\|2 | 3 |',
      '```\nif x:\n\n  # y\n```',
    ].join('\n\n'),
  );
});

describe('waiting', () => {
  it('ends when text or an element comes or goes, and otherwise times out', async () => {
    await reader.open(`<p id="spinner">Saving</p><script>addEventListener('poke', () => {
      spinner.outerHTML = '<p class="done">Saved as <a href="/">draft 7</a></p>' })</script>`);
    expect((await reader.mcp.call('page_wait_for', { text: 'Saved', timeoutMs: 50 })).text).toMatch(/^TIMEOUT/);
    const waits = [{ text: 'saved as draft' }, { selector: '.done' }, { selector: '#spinner', gone: true }];
    const replies = Promise.all(waits.map((args) => reader.mcp.ok('page_wait_for', args)));
    await reader.poke();
    expect((await replies).flatMap(linesOf)).toEqual([
      'Saved as link "draft 7" @',
      'element "Saved as draft 7" @',
      'Gone.',
    ]);
  });

  it('takes a navigation that the page has just made as the one that is meant', async () => {
    const next = reader.publish('<title>Next</title>');
    await reader.open(`<script>addEventListener('poke', () => { location = '${next}' })</script>`);
    await reader.poke();
    await expect.poll(() => reader.mcp.ok('tab_list')).toContain('"Next"');
    expect(await reader.mcp.ok('page_wait_for', { nav: true })).toBe(`Already at ${next} "Next"`);
    expect((await reader.mcp.call('page_wait_for', { nav: true, timeoutMs: 50 })).text).toMatch(/^TIMEOUT/);
  });

  it('follows the tab to its next page', async () => {
    const next = reader.publish('<title>Next</title>Arrived');
    await reader.open(
      `<script>addEventListener('poke', () => setTimeout(() => { location = '${next}' }, 300))</script>`,
    );
    const replies = Promise.all(
      [{ nav: true }, { text: 'Arrived' }].map((args) => reader.mcp.ok('page_wait_for', args)),
    );
    // Calls start in order, so both waits have begun once this one is answered.
    await reader.mcp.ok('page_snapshot');
    await reader.poke();
    expect(await replies).toEqual([`Navigated to ${next} "Next"`, `Navigated to ${next} "Next"\nArrived`]);
  });
});
