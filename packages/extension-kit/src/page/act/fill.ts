import type { Engine } from '../engine.js';
import { matches } from '../members.js';
import { announceValue, editorAround, selectContents } from './editing.js';
import { moveFocus } from './focus.js';
import { notActionable } from './refusals.js';
import { findIn, focused, isRendered, isWithin, nextTask } from './tree.js';

const FIELD =
  'textarea,select,input:not([type=hidden],[type=file],[type=button],[type=submit],[type=reset],[type=image])';
const EDITOR = '[contenteditable]:not([contenteditable=false])';

export const isToggle = (element: Element): element is HTMLInputElement =>
  matches(element, 'input:is([type=checkbox],[type=radio])');

/** The field that an element is, labels, or wraps. */
export function fieldFor(engine: Engine, element: Element): Element {
  const labelled = element instanceof HTMLLabelElement ? element.control : null;
  const own = matches(labelled ?? element, FIELD) ? (labelled ?? element) : editorAround(element);
  const inside = own ? [own] : findIn(element, `${FIELD},${EDITOR}`).filter(isRendered);
  const [field] = inside;
  if (!field || inside.length > 1) {
    const hint = matches(element, '[type=file]') ? 'Use page_upload.' : 'Give the ref of one field or editor.';
    throw notActionable(`${engine.describe(element)} is not a field.`, hint);
  }
  if ((field as HTMLInputElement).readOnly || matches(field, '[aria-readonly=true]')) {
    throw notActionable(`${engine.describe(field)} is read-only.`, 'If it opens a picker, click it instead.');
  }
  return field;
}

/** Gives an element the focus, so that what is typed next can go nowhere else. */
export function takeFocus(engine: Engine, element: Element): void {
  if (!isWithin(focused(), element)) moveFocus(element);
  if (!isWithin(focused(), element)) {
    throw notActionable(`${engine.describe(element)} does not take the focus.`, 'Close any open dialog, or click it.');
  }
}

/** An editor may draw only a part of its document, so it is asked to select it all, as a person would ask it. */
export async function selectAllInEditor(field: Element): Promise<void> {
  const shortcut = navigator.platform.startsWith('Mac') ? { metaKey: true } : { ctrlKey: true };
  const init = { key: 'a', code: 'KeyA', keyCode: 65, bubbles: true, cancelable: true, composed: true, ...shortcut };
  if (field.dispatchEvent(new KeyboardEvent('keydown', init))) selectContents(field);
  field.dispatchEvent(new KeyboardEvent('keyup', init));
  await nextTask();
}

/** Sets a value that is picked rather than typed. The isolated world's setter is not the one that React watches. */
export function setValue(field: HTMLInputElement | HTMLTextAreaElement, value: string): void {
  field.value = value;
  announceValue(field);
}

/** Sends now the `change` that Chrome would send on leaving the field, and keeps Chrome from sending it twice. */
export function commitTyping(field: HTMLInputElement | HTMLTextAreaElement): void {
  field.dispatchEvent(new Event('change', { bubbles: true }));
  const done = new AbortController();
  const swallow = (event: Event): void => {
    if (event.isTrusted && event.target === field) event.stopImmediatePropagation();
  };
  field.getRootNode().addEventListener('change', swallow, { capture: true, signal: done.signal });
  for (const type of ['input', 'blur']) field.addEventListener(type, () => done.abort(), { signal: done.signal });
}

export const contentOf = (field: Element): string =>
  // biome-ignore lint/performance/useDomNodeTextContent: an editor's lines and hidden parts matter here
  matches(field, 'input,textarea') ? (field as HTMLInputElement).value : (field as HTMLElement).innerText;

/** Says how a fill ended, once the page has had its say. */
export function verifyFill(engine: Engine, field: Element, value: string, before: string): string {
  if (!field.isConnected) return 'Filled; the page then removed the field.';
  const now = contentOf(field);
  const bare = (text: string): string => text.replace(/[\s\u200b\ufeff]+/g, '');
  if (now === value || (!matches(field, 'input,textarea') && bare(now) === bare(value))) return 'Filled.';
  const letters = (text: string): string => text.replace(/[^\p{L}\p{N}]+/gu, '').toLowerCase();
  const isReformatted = now !== '' && letters(now) === letters(value);
  if (!isReformatted && (now === before || now === '')) {
    throw notActionable(`The page did not keep the value: ${engine.line(field)}.`, 'Check what the field accepts.');
  }
  return `Filled, and the page made it: ${engine.line(field)}`;
}
