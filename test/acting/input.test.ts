import { beforeAll, describe, expect, test } from 'vitest';
import { serve } from '../support/index.js';
import { BACK_ENDS, withActor } from './actor.js';

const actor = withActor();
const { open, ok, refused, page, seen, ref } = actor;

describe.each(BACK_ENDS)('with %s', (_name, cdpMode) => {
  beforeAll(() => actor.box.setPolicy({ cdpMode }));

  test('a click is the sequence that a mouse sends, on a target that had to be scrolled to', async () => {
    await open(`<header style="position:fixed;top:0;height:60px;width:100%">Shop</header>
      <button style="margin:3000px 0">Buy</button><script>
      for (const type of 'pointerover mouseenter pointerdown mousedown focus pointerup mouseup click'.split(' '))
        $('button').addEventListener(type, (event) => { log(type); window.trusted = event.isTrusted });
      </script>`);
    await ok('page_click', { ref: await ref('button "Buy"') });
    expect(await seen()).toEqual(
      'pointerover mouseenter pointerdown mousedown focus pointerup mouseup click'.split(' '),
    );
    expect(await page('trusted')).toBe(cdpMode);
  });

  test('buttons, counts, modifiers and points', async () => {
    await open(`<div style="position:fixed;inset:0" ondblclick="log('double')" oncontextmenu="log('menu')"
      onclick="log([event.clientX, event.clientY, event.shiftKey].join())">Canvas</div>`);
    await ok('page_click', { x: 30, y: 40, modifiers: ['SHIFT'] });
    await ok('page_click', { x: 5, y: 6, count: 2 });
    await ok('page_click', { x: 5, y: 6, button: 'right' });
    expect(await seen()).toEqual(['30,40,true', '5,6,false', '5,6,false', 'double', 'menu']);
    expect(await refused('page_click', { x: 90_000, y: 6 })).toMatch(/^INVALID_ARGUMENT.*outside/);
  });

  test('a target that is covered, disabled, hidden or gone is refused with the reason', async () => {
    await open(`<body onclick="log(event.target.id)"><button id=under>Under</button><input id=field>
      <div style="position:fixed;top:0;left:0;width:100%;height:120px;background:#eee">We use cookies</div>
      <p style="margin-top:150px"><button id=off disabled>Off</button><button id=aria aria-disabled=true>Aria</button>
      <button id=gone>Gone</button><button id=hid hidden>Hidden</button><input id=fixed readonly>`);
    expect(await refused('page_click', { ref: await ref('button "Off"') })).toMatch(/disabled/);
    const gone = await ref('button "Gone"');
    await page('$("#gone").remove()');
    expect(await refused('page_click', { selector: '#under' })).toMatch(/^NOT_ACTIONABLE.*covered by.*cookies" @\d+/);
    expect(await refused('page_fill', { selector: '#field', value: 'x' })).toMatch(/covered/);
    expect(await refused('page_click', { selector: '#off' })).toMatch(/^NOT_ACTIONABLE.*disabled/);
    expect(await refused('page_click', { selector: '#aria' })).toMatch(/disabled/);
    expect(await refused('page_click', { selector: '#hid' })).toMatch(/not visible/);
    expect(await refused('page_fill', { selector: '#fixed', value: 'x' })).toMatch(/read-only/);
    expect(await refused('page_click', { ref: gone })).toMatch(/^STALE_REF/);
    expect(await seen()).toEqual([]);
  });

  test('a click does not land on what moves under the pointer, nor on a control inside its target', async () => {
    await open(`<button id=save onmouseover="$('#trap').hidden = false" onclick="log('save')">Save</button>
      <button id=trap hidden style="position:fixed;top:0;left:0;width:300px;height:50px" onclick="log('trap')">Delete</button>
      <div id=row style="margin-top:99px;text-align:center" onclick="log(event.target.id)"><button id=x>Remove</button></div>`);
    expect(await refused('page_click', { selector: '#save' })).toMatch(/^NOT_ACTIONABLE.*in the way/);
    await ok('page_click', { selector: '#row' });
    expect(await seen()).toEqual(['row']);
  });

  test('a checkbox that its label draws is clicked through the label', async () => {
    await open(`<label><input id=a type=checkbox style="position:absolute;opacity:0;z-index:-1"><span>Gift</span></label>
      <input id=b type=checkbox hidden><label for=b>Wrap</label><input id=c type=checkbox onclick="return false">`);
    expect(await ok('page_click', { selector: '#a' })).toBe('Clicked: checked.');
    expect(await ok('page_fill', { selector: '#b', value: 'true' })).toBe('Checked.');
    expect(await refused('page_fill', { selector: '#c', value: 'true' })).toMatch(/stayed/);
    expect(await page('[a.checked, b.checked, c.checked]')).toEqual([true, true, false]);
  });

  test('every type of input is filled, with values as people write them', async () => {
    const cases = [
      ['text', 'Zoë 世界 😀', 'Zoë 世界 😀'],
      ['search', '', ''],
      ['email', ' ada@example.test ', 'ada@example.test'],
      ['number', '1,234.5', '1234.5'],
      ['date', 'March 5, 2025', '2025-03-05'],
      ['time', '2:30 PM', '14:30'],
      ['datetime-local', '2025-03-05 9:05', '2025-03-05T09:05'],
      ['month', '２０２５－０３', '2025-03'],
      ['week', '2025-W10', '2025-W10'],
      ['color', '#F80', '#ff8800'],
      ['range', '70', '70'],
    ];
    const inputs = cases.map(([type]) => `<input type=${type} value=7 onchange="log(this.value)">`);
    await open(`${inputs.join('')}<textarea>old</textarea><input id=short maxlength=2>`);
    for (const [type, value] of cases)
      expect(await ok('page_fill', { selector: `[type=${type}]`, value })).toBe('Filled.');
    for (const value of ['one\r\ntwo', 'line\n'.repeat(20_000)]) {
      await ok('page_fill', { selector: 'textarea', value });
      expect(await page('$("textarea").value')).toBe(value.replace('\r', ''));
    }
    expect(await seen()).toEqual(cases.map(([, , stored]) => stored));

    expect(await refused('page_fill', { selector: '[type=date]', value: '3/4/2025' })).toMatch(/^INVALID.*2025-03-31/);
    expect(await refused('page_fill', { selector: '[type=number]', value: 'many' })).toMatch(/^INVALID/);
    expect(await refused('page_fill', { selector: '[type=range]', value: '900' })).toMatch(/0 to 100/);
    expect(await refused('page_fill', { selector: '#short', value: 'abc' })).toMatch(/at most 2/);
    expect(await page('$("[type=date]").value')).toBe('2025-03-05');
  });

  test('a fill that the page rejects or rewrites is reported as such, and text never follows a stolen focus', async () => {
    await open(`<input id=no value=kept onbeforeinput="return false"><input id=up oninput="value = value.toUpperCase()">
      <input id=thief onfocus="loot.focus()"><input id=loot>`);
    expect(await refused('page_fill', { selector: '#no', value: 'new' })).toMatch(/did not keep.*="kept"/);
    expect(await ok('page_fill', { selector: '#up', value: 'abc' })).toContain('="ABC"');
    expect(await refused('page_fill', { selector: '#thief', value: 'private' })).toMatch(/focus/);
    expect(await page('loot.value')).toBe('');
  });

  test('a fill that is refused types nothing, even if the focus comes to its field after all', async () => {
    await open(`<input id=other><input id=shy value=old
      onfocus="onfocus = null; other.focus(); queueMicrotask(() => shy.focus())">`);
    expect(await refused('page_fill', { selector: '#shy', value: 'new' })).toMatch(/does not take the focus/);
    expect(await page('[shy.value, other.value]')).toEqual(['old', '']);
  });

  test.each([
    ['from the start', 'addFrame()'],
    ['since the last action', ''],
  ])('text does not follow the focus into a clear frame that a shadow root has held %s', async (_, atLoad) => {
    await open(`<input id=proxy onfocus="frame.contentDocument.querySelector('input').focus()"><div id=host></div>
      <button onclick="window.frame ?? addFrame()">Add</button><script>
      function addFrame() {
        host.attachShadow({ mode: 'open' }).innerHTML = '<iframe style="opacity:0"></iframe>';
        frame = host.shadowRoot.firstChild;
        frame.contentDocument.body.innerHTML = '<input>';
      }
      ${atLoad}</script>`);
    if (!atLoad) await ok('page_click', { selector: 'button' });
    expect(await refused('page_fill', { selector: '#proxy', value: 'private' })).toMatch(/focus/);
    expect(await page('frame.contentDocument.querySelector("input").value')).toBe('');
  });

  test('the parts of an image map are clicked, whatever their shape', async () => {
    const shapes = { rect: '2,2,12,12', circle: '190,20,6', poly: '20,100,180,100,180,110,30,110,30,190,20,190' };
    const areas = Object.entries(shapes).map(
      ([shape, coords]) => `<area href=# shape=${shape} coords="${coords}" onclick="log(shape); return false">`,
    );
    await open(`<div style="height:2000px"></div><map name=plan>${areas.join('')}</map>
      <img usemap=#plan width=200 height=200 src="data:image/svg+xml,<svg xmlns='http://www.w3.org/2000/svg'/>">`);
    for (const shape of Object.keys(shapes)) await ok('page_click', { selector: `[shape=${shape}]` });
    expect(await seen()).toEqual(Object.keys(shapes));
  });

  test("a form is read and sent although its fields are named after the form's own members", async () => {
    const names = `nodeType localName parentNode parentElement assignedSlot firstChild nextSibling firstElementChild
      nextElementSibling ownerDocument matches contains children childNodes id action`.split(/\s+/);
    await open(`<form aria-label=Tree onsubmit="out.append('Sent'); return false"><label>Name <input id=q></label>
      ${names.map((name) => `<input type=hidden name=${name}>`).join('')}<button>Send</button></form><p id=out>`);
    expect((await ok('page_snapshot', { selector: 'form' })).replace(/@\d+/g, '@')).toBe(
      '[form "Tree"]\ntextbox "Name" @ button "Send" @\n[/form]',
    );
    await ok('page_fill', { selector: '#q', value: 'Oak' });
    expect(await ok('page_click', { selector: 'button' })).toBe('Clicked.\nSent');
  });

  test('a document in design mode is a field', async () => {
    await open(`<p>Old</p><script>document.designMode = 'on'</script>`);
    await ok('page_fill', { ref: await actor.ref('textbox ""'), value: 'New' });
    expect(await page('document.body.innerText.trim()')).toBe('New');
  });

  test('keys have their default actions', async () => {
    await open(`<form onsubmit="log('sent ' + q.value); return false"><input id=q value=abc><input id=tick type=checkbox>
      <input type=radio name=r id=r1 checked><input type=radio name=r id=r2><select id=s><option>a<option>b</select>
      <input type=range id=n value=5><button>Go</button></form><dialog id=d>Hello</dialog><textarea id=t></textarea>`);
    expect(await ok('page_press', { selector: '#q', keys: 'Backspace Left X' })).toContain('="aXb"');
    await ok('page_press', { keys: 'ctrl+a z enter' });
    expect(await ok('page_press', { keys: 'Tab' })).toMatch(/Focus: checkbox/);
    await ok('page_press', { keys: 'Space Tab ArrowDown Tab Down Tab Right Shift+Tab' });
    expect(await page('[tick.checked, r2.checked, s.value, n.value, document.activeElement.id]')).toEqual([
      true,
      true,
      'b',
      '6',
      's',
    ]);
    await ok('page_press', { selector: '#t', keys: 'a Enter b Home Delete' });
    await page('d.showModal()');
    await ok('page_press', { keys: 'esc' });
    expect(await page('[t.value, d.open, seen]')).toEqual(['a\n', false, ['sent z']]);
    expect(await refused('page_press', { keys: 'Hello' })).toMatch(/^INVALID_ARGUMENT.*page_fill/);
  });

  test('options are chosen by value or label', async () => {
    await open(`<select id=one onchange="log(value)"><option>None<option value=de>Germany<option disabled>Mars</select>
      <select id=many multiple><option selected>a<option>b<option>c</select>
      <select id=firm onchange="selectedIndex = 0"><option>x<option>y</select>`);
    await ok('page_select', { selector: '#one', value: 'germany' });
    await ok('page_select', { selector: '#many', value: ['b', 'c'] });
    expect(await page('[seen, [...many.selectedOptions].map((o) => o.value)]')).toEqual([['de'], ['b', 'c']]);
    expect(await refused('page_select', { selector: '#one', value: 'Peru' })).toMatch(/"None", "Germany"/);
    expect(await refused('page_select', { selector: '#one', value: 'Mars' })).toMatch(/disabled/);
    expect(await refused('page_select', { selector: '#firm', value: 'y' })).toMatch(/changed the choice to "x"/);
  });

  test('a hover opens a menu, or says that it needs cdpMode', async () => {
    await open(`<style>#css a { display: none } #css:hover a { display: block }</style>
      <div id=js onmouseenter="tip.hidden = false">Help</div><p id=tip hidden>A tip</p>
      <div id=css>Account <a href=/out>Sign out</a></div>`);
    expect(await ok('page_hover', { selector: '#js' })).toBe('Hovering.\nA tip');
    expect(await ok('page_hover', { selector: '#css' })).toMatch(cdpMode ? /link "Sign out" @\d+/ : /cdpMode/);
  });

  test('HTML and pointer drags', async () => {
    await open(`<button draggable=true ondragstart="event.dataTransfer.setData('text', 'card')">Card</button>
      <p><button ondragover="return false" ondrop="log(event.dataTransfer.getData('text')); return false">Bin</button>
      <p><button onpointerdown="log('down')">Knob</button><p><button onpointerup="log('up')">End</button>`);
    await ok('page_drag', { from: await ref('button "Card"'), to: await ref('button "Bin"') });
    await ok('page_drag', { from: await ref('button "Knob"'), to: await ref('button "End"') });
    expect(await seen()).toEqual(['card', 'down', 'up']);
  });

  test('scrolling moves the page or a box, and says where it ends', async () => {
    await open(`<div id=box style="height:100px;overflow:auto"><p style="height:400px;margin:0">In</p></div>
      <p style="height:5000px"></p><p id=end>End</p>`);
    expect(await ok('page_scroll', { selector: '#box', pixels: 1000 })).toBe('Scrolled to 300 of 300 px.');
    expect(await ok('page_scroll', { direction: 'up' })).toMatch(/^Did not move/);
    await ok('page_scroll', { direction: 'down', pixels: 250 });
    expect(await page('[box.scrollTop, scrollY]')).toEqual([300, 250]);
    await ok('page_scroll', { selector: '#end' });
    expect(await page('end.getBoundingClientRect().bottom <= innerHeight')).toBe(true);
  });

  test('a form in a frame of another site, below the fold', async () => {
    const other = await serve({}, 'localhost');
    await actor.box.setSite(other.origin, 'act');
    const inner = actor.publish(
      `<input aria-label=Name id=who><button style="margin-top:400px;display:block"
        onclick="parent.postMessage([who.value, event.isTrusted], '*'); this.textContent = 'Paid'">Pay</button>`,
      other,
    );
    await open(`<script>onmessage = (event) => log(event.data)</script>
      <iframe style="margin:2000px 90px;border:9px solid;padding:7px" src="${inner}"></iframe>`);
    await ok('page_wait_for', { text: 'Pay' });
    await ok('page_fill', { ref: await ref('textbox "Name"'), value: 'Ad' });
    await ok('page_press', { keys: 'a' });
    expect(await ok('page_click', { ref: await ref('button "Pay"') })).toContain('button "Paid"');
    await expect.poll(seen).toEqual([['Ada', cdpMode]]);
    await other.close();
  });
});
