import { beforeAll, describe, expect, test } from 'vitest';
import { bundle, refOf } from '../support/index.js';
import { BACK_ENDS, withActor } from './actor.js';
import { WIDGETS } from './widgets.js';

const actor = withActor();
const { ok, page, ref } = actor;
const state = () => page('state()');
const fill = async (control, value) => ok('page_fill', { ref: await ref(control), value });
const click = async (control) => ok('page_click', { ref: await ref(control) });

async function show(widget: keyof typeof WIDGETS) {
  actor.site.routes[`/${widget}.js`] ??= await bundle(WIDGETS[widget]);
  await actor.open(`<div id=root></div><script src=/${widget}.js></script>`);
  await ok('page_wait_for', { selector: '#root > *' });
}

describe.each(BACK_ENDS)('with %s', (_name, cdpMode) => {
  beforeAll(() => actor.box.setPolicy({ cdpMode }));

  test('a controlled React form', async () => {
    await show('react');
    await fill('textbox "Name"', 'Ada');
    await ok('page_fill', { selector: '[type=date]', value: '2025-03-05' });
    await ok('page_select', { selector: 'select', value: 'Pro' });
    expect(await click('checkbox "Terms"')).toMatch(/checked.\nbutton "Join" @\d+$/);
    expect(await click('button "Join"')).toContain('Welcome, Ada');
    expect(await state()).toEqual({ name: 'Ada', day: '2025-03-05', plan: 'Pro', terms: true, sent: true });
  });

  test('a Radix menu, select and dialog, each step chosen from the last reply', async () => {
    await show('radix');
    const menu = await click('button "Actions"');
    const dialog = await ok('page_click', { ref: refOf(menu, 'menuitem "Rename"') });
    await ok('page_fill', { ref: refOf(dialog, 'textbox "Title"'), value: 'Plan' });
    await ok('page_press', { keys: 'Escape' });
    await ok('page_select', { ref: await ref('combobox "Fruit"'), value: 'Pear' });
    expect(await state()).toEqual({ title: 'Plan', open: false, fruit: 'pear' });
  });

  test('react-select, by choosing and by typing', async () => {
    await show('reactSelect');
    await ok('page_select', { ref: await ref('combobox "Cities"'), value: ['Oslo', 'Lima'] });
    expect(await fill('combobox "Cities"', 'kyo')).toContain('option "Kyoto"');
    await ok('page_press', { keys: 'Enter' });
    expect(await state()).toEqual(['Oslo', 'Lima', 'Kyoto']);
  });

  test('Vue', async () => {
    await show('vue');
    await fill('textbox "Task"', 'Water plants');
    expect(await ok('page_press', { keys: 'Enter' })).toContain('Water plants');
    expect(await state()).toEqual(['Water plants']);
  });

  test('Lit, in a closed shadow root', async () => {
    await show('lit');
    await fill('textbox "Guest"', 'Grace');
    expect(await click('button "Greet"')).toContain('Hello Grace');
    expect(await state()).toBe('Grace');
  });

  test('ProseMirror, with old text', async () => {
    await show('proseMirror');
    expect(await fill('textbox "Body"', 'First\nSecond')).toMatch(/^Filled\./);
    await ok('page_press', { keys: 'Enter x' });
    expect(await state()).toEqual(['First', 'Second', 'x']);
    await fill('textbox "Body"', '');
    expect(await state()).toEqual(['']);
  });

  test('CodeMirror, with more old text than it draws', async () => {
    await show('codeMirror');
    await ok('page_fill', { selector: '.cm-editor', value: 'if (a) {\n  b();\n}' });
    expect(await state()).toBe('if (a) {\n  b();\n}');
  });

  test('a masked input', async () => {
    await show('imask');
    expect(await fill('textbox "Phone"', '5551234567')).toContain('(555) 123-4567');
    expect(await state()).toBe('5551234567');
  });

  test('SortableJS', async () => {
    await show('sortable');
    await ok('page_drag', { from: await ref('button "One"'), to: await ref('button "Three"') });
    expect(await state()).toBe('Two Three One Four');
  });

  test('a virtual list', async () => {
    await show('virtual');
    const rows = await ok('page_scroll', { selector: '#list', pixels: 15_000 });
    await ok('page_click', { ref: refOf(rows, 'button "Row 502"') });
    expect(await state()).toBe(502);
  });
});
