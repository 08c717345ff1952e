import { editCommand } from '../../input/commands.js';
import type { Chord, Key, Modifier } from '../../input/keys.js';
import { modifierKey } from '../../input/modifiers.js';
import { matches } from '../members.js';
import { modifierFlags, sendClick } from './dom-mouse.js';
import { announceValue, edit, editorAround, insertText, isEditable, isTextField, selectContents } from './editing.js';
import { moveFocus, nextTabStop, radioGroup } from './focus.js';
import { scrollBy, scrollerAround } from './scroll.js';
import { focused } from './tree.js';

const BUTTON = 'button,summary,input:is([type=button],[type=submit],[type=reset],[type=image])';
const LINE_PIXELS = 40;

/** For each key that moves: whether it goes forward, and how far a caret goes. */
const MOVES: Record<string, [forward: boolean, granularity: string]> = {
  ArrowLeft: [false, 'character'],
  ArrowRight: [true, 'character'],
  ArrowUp: [false, 'line'],
  ArrowDown: [true, 'line'],
  Home: [false, 'lineboundary'],
  End: [true, 'lineboundary'],
  PageUp: [false, 'documentboundary'],
  PageDown: [true, 'documentboundary'],
};

function send(type: string, { key, code, keyCode }: Key, modifiers: readonly Modifier[], charCode = 0): boolean {
  const legacy = { keyCode: charCode || keyCode, which: charCode || keyCode, charCode };
  const init = { bubbles: true, cancelable: true, composed: true, view: window, key, code, ...legacy };
  return focused().dispatchEvent(new KeyboardEvent(type, { ...init, ...modifierFlags(modifiers) }));
}

/** Presses a chord with DOM events, and does what the browser would do for it unless the page prevents that. */
export function pressChord(chord: Chord): void {
  const { modifiers, text } = chord;
  for (const [index, held] of modifiers.entries()) send('keydown', modifierKey(held), modifiers.slice(0, index + 1));
  const allowed =
    send('keydown', chord, modifiers) && (!text || send('keypress', chord, modifiers, text.charCodeAt(0)));
  const target = focused();
  if (allowed) defaultAction(target, chord);
  const clicks = chord.key === ' ' && matches(target, `${BUTTON},input:is([type=checkbox],[type=radio])`);
  if (send('keyup', chord, modifiers) && allowed && clicks) (target as HTMLElement).click();
  for (const [index, held] of [...modifiers.entries()].reverse()) {
    send('keyup', modifierKey(held), modifiers.slice(0, index));
  }
}

function defaultAction(target: Element, chord: Chord): void {
  const { key, text, modifiers } = chord;
  const command = editCommand(chord);
  const move = Object.hasOwn(MOVES, key) ? MOVES[key] : undefined;
  if (command === 'selectAll') selectContents(isTextField(target) ? target : (editorAround(target) ?? document.body));
  else if (command === 'undo') edit(target, 'historyUndo', command);
  else if (command === 'redo') edit(target, 'historyRedo', command);
  else if (key === 'Tab') tab(target, modifiers.includes('Shift'));
  else if (key === 'Escape') dismiss();
  else if (key === 'Enter') enter(target, chord);
  else if (move) navigate(target, chord, ...move);
  else if (isEditable(target)) type(target, chord);
  else if (target instanceof HTMLSelectElement && text.trim()) typeAhead(target, text);
  else if (key === ' ' && !matches(target, `${BUTTON},input,select`)) {
    navigate(target, chord, !modifiers.includes('Shift'), 'documentboundary');
  }
}

function tab(from: Element, backwards: boolean): void {
  const next = nextTabStop(from, backwards);
  moveFocus(next);
  next?.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  if (next instanceof HTMLInputElement && isTextField(next)) next.select();
}

function dismiss(): void {
  const top = [...document.querySelectorAll<HTMLElement>('dialog:modal,:popover-open:not([popover=manual])')].at(-1);
  if (!(top instanceof HTMLDialogElement)) top?.hidePopover();
  else if (top.dispatchEvent(new Event('cancel', { cancelable: true }))) top.close();
}

function enter(target: Element, { text, modifiers }: Chord): void {
  if (!text) return;
  if (matches(target, `${BUTTON},a[href],area[href]`)) sendClick(target);
  else if (target instanceof HTMLInputElement) submitImplicitly(target.form);
  else if (target instanceof HTMLTextAreaElement || (isEditable(target) && modifiers.includes('Shift'))) {
    edit(target, 'insertLineBreak', 'insertLineBreak');
  } else if (isEditable(target)) edit(target, 'insertParagraph', 'insertParagraph');
}

function submitImplicitly(form: HTMLFormElement | null): void {
  if (!form) return;
  const root = form.getRootNode() as Document | ShadowRoot;
  const controls = [...root.querySelectorAll<HTMLInputElement>('button,input')].filter((at) => at.form === form);
  const submitter = controls.find(({ type }) => type === 'submit' || type === 'image');
  if (submitter) submitter.click();
  else if (controls.filter(isTextField).length <= 1) form.requestSubmit();
}

function type(target: Element, { key, text, modifiers }: Chord): void {
  if (text) {
    insertText(target, text);
    return;
  }
  if (key !== 'Backspace' && key !== 'Delete') return;
  const forward = key === 'Delete';
  const byWord = modifiers.includes('Control') || modifiers.includes('Alt');
  if (byWord && !getSelection()?.toString()) getSelection()?.modify('extend', forward ? 'forward' : 'backward', 'word');
  edit(target, `deleteContent${forward ? 'Forward' : 'Backward'}`, forward ? 'forwardDelete' : 'delete');
}

function pick(select: HTMLSelectElement, option: HTMLOptionElement | undefined): void {
  if (!option || option.selected) return;
  select.selectedIndex = option.index;
  announceValue(select);
}

const enabledOptions = (select: HTMLSelectElement): HTMLOptionElement[] =>
  [...select.options].filter((option) => !matches(option, ':disabled,[hidden]'));

function typeAhead(select: HTMLSelectElement, text: string): void {
  const matches = enabledOptions(select).filter(({ label }) => label.toLowerCase().startsWith(text.toLowerCase()));
  pick(select, matches.find(({ index }) => index > select.selectedIndex) ?? matches[0]);
}

function navigate(target: Element, { key, modifiers }: Chord, forward: boolean, granularity: string): void {
  const isArrow = key.startsWith('Arrow');
  const input = target instanceof HTMLInputElement ? target : undefined;
  if (target instanceof HTMLSelectElement) {
    const options = forward ? enabledOptions(target) : enabledOptions(target).reverse();
    const beyond = options.filter(({ index }) =>
      forward ? index > target.selectedIndex : index < target.selectedIndex,
    );
    pick(target, beyond.at(isArrow ? 0 : -1));
  } else if (input?.type === 'radio' && isArrow) {
    const group = radioGroup(input);
    const next = group.at((group.indexOf(input) + (forward ? 1 : -1)) % group.length);
    moveFocus(next);
    next?.click();
  } else if (input?.type === 'range' || (input?.type === 'number' && granularity === 'line')) {
    step(input, key);
  } else if (isEditable(target)) {
    const isFar = modifiers.includes('Control') || modifiers.includes('Alt') || modifiers.includes('Meta');
    const far = granularity === 'character' ? 'word' : 'documentboundary';
    const alter = modifiers.includes('Shift') ? 'extend' : 'move';
    getSelection()?.modify(alter, forward ? 'forward' : 'backward', isFar ? far : granularity);
    document.dispatchEvent(new Event('selectionchange'));
  } else {
    const axis = granularity === 'character' ? 'left' : 'top';
    const scroller = scrollerAround(target, axis);
    const far = granularity === 'lineboundary' ? scroller.scrollHeight : scroller.clientHeight * 0.875;
    scrollBy(scroller, axis, (forward ? 1 : -1) * (isArrow ? LINE_PIXELS : far));
  }
}

function step(input: HTMLInputElement, key: string): void {
  if (input.readOnly) return;
  const before = input.value;
  const steps = (/Up|Right/.test(key) ? 1 : -1) * (key.startsWith('Page') ? 10 : 1);
  if (key === 'Home') input.value = input.min || '0';
  else if (key === 'End') input.value = input.max || '100';
  else if (input.step === 'any') input.valueAsNumber = (input.valueAsNumber || 0) + steps;
  else input.stepUp(steps);
  if (input.value !== before) announceValue(input);
}
