import { LIMITS } from '@genkan/core';
import { editCommand } from '../../input/commands.js';
import type { Click, Gesture } from '../../input/gesture.js';
import { isFrame } from '../dom.js';
import type { Engine } from '../engine.js';
import { matches, tagOf } from '../members.js';
import type { Action } from './actions.js';
import type { Aim } from './aim.js';
import { editorAround, isTextField, moveCaretToEnd, selectContents } from './editing.js';
import { addressOf, type Examined } from './examine.js';
import { commitTyping, contentOf, isToggle, selectAllInEditor, setValue, takeFocus, verifyFill } from './fill.js';
import { moveFocus, nextTabStop } from './focus.js';
import { nativeOptions, selectNative } from './options.js';
import { NEEDS_CDP, notActionable } from './refusals.js';
import { mainScroller, reveal, scrollBy, scrollerAround, scrollPosition } from './scroll.js';
import { focused, isWithin, nextFrame } from './tree.js';
import { attach } from './upload.js';
import { parseChecked, valueFor } from './values.js';

/** An action that has been prepared in the page. What is left of it is a gesture, for either back end. */
export interface Step {
  gesture?: Gesture;
  /** Whether the gesture may land on this element. */
  reaches?(element: Element | null): boolean;
  /** Runs before the gesture, which must not land if this throws. */
  before?(): void;
  /** Runs right after the gesture. */
  after?(): void;
  /** Whether it took the focus into or out of a frame, where no later step may follow. */
  leftForFrame?(): boolean;
  /** Whether Chrome is still carrying it out. */
  isUnderWay?(): boolean;
  /** Runs once the page has settled, and gives the reply's first line. */
  verify(): string;
}

export interface StepContext extends Examined {
  engine: Engine;
  trusted: boolean;
  /** Controls whose line the reply should carry. */
  shown: Set<Element>;
  /** The file that has been sent for an upload. */
  takeFile(): File;
}

const PLAIN_CLICK: Click = { button: 'left', count: 1, modifiers: [] };

function clickStep({ element, aim, shown }: StepContext, { button, count, modifiers }: Click): Step {
  const { point, hit, reaches } = aim as Aim;
  const address = addressOf(hit);
  const control = (element instanceof HTMLLabelElement && element.control) || element;
  if (control instanceof HTMLSelectElement && !control.multiple && control.size <= 1) {
    // Its list would open on the person's screen, outside the page.
    moveFocus(control);
    shown.add(control);
    return { verify: () => 'Focused. Choose with page_select.' };
  }
  if (tagOf(element) === 'summary') shown.add(element);
  return {
    gesture: { kind: 'click', point, button, count, modifiers },
    reaches: (now) => reaches(now) && addressOf(now as Element) === address,
    verify: () => (isToggle(control) ? `Clicked: ${control.checked ? 'checked' : 'not checked'}.` : 'Clicked.'),
  };
}

function toggleStep(context: StepContext, toggle: HTMLInputElement, checked: boolean): Step {
  const verify = (): string => {
    if (toggle.checked === checked) return checked ? 'Checked.' : 'Unchecked.';
    throw notActionable(`It stayed as it was: ${context.engine.line(toggle)}.`, 'Take a snapshot to see why.');
  };
  return toggle.checked === checked ? { verify } : { ...clickStep(context, PLAIN_CLICK), verify };
}

async function fillStep(context: StepContext, given: string): Promise<Step> {
  const { engine, element: field, finding } = context;
  if (field instanceof HTMLSelectElement) return { verify: selectNative(field, nativeOptions(field, [given])) };
  if (isToggle(field)) return toggleStep(context, field, parseChecked(given));
  const native = matches(field, 'input,textarea') ? (field as HTMLInputElement) : undefined;
  const value = native ? valueFor(native, given) : given.replace(/\r\n?/g, '\n');
  const before = contentOf(field);
  const verify = (): string => verifyFill(engine, field, value, before);
  if (finding.secret) engine.keepSecret(value);
  const typing: Step = {
    gesture: { kind: 'text', text: value },
    reaches: (now) => !!now && isWithin(now, field),
    verify,
  };
  if (!native) {
    takeFocus(engine, field);
    await selectAllInEditor(field);
    return { ...typing, after: moveCaretToEnd };
  }
  if (!isTextField(field) || value.split('\n', LIMITS.typedLines + 1).length > LIMITS.typedLines) {
    takeFocus(engine, field);
    setValue(native, value);
    return { verify };
  }
  return {
    ...typing,
    before() {
      takeFocus(engine, field);
      selectContents(field);
    },
    after() {
      if (native.value !== before) commitTyping(native);
    },
  };
}

function pressStep(context: StepContext, { ref, chord }: Extract<Action, { kind: 'press' }>): Step {
  const { engine, element, trusted, shown } = context;
  if (!trusted && /copy|cut|paste/.test(editCommand(chord) ?? '')) {
    throw notActionable('DOM events cannot use the clipboard.', NEEDS_CDP);
  }
  if (ref !== undefined && element !== document.body && focused() !== element) {
    takeFocus(engine, editorAround(element) ?? element);
    reveal(element, 'nearest');
    // Chrome puts the caret at the start of a field that a script has focused.
    if (isTextField(element)) moveCaretToEnd();
  }
  const target = focused();
  if (/copy|cut/.test(editCommand(chord) ?? '') && engine.isSecretField(target)) {
    throw notActionable('The focus moved to a secret, which cannot be copied out.', 'Use user_ask.');
  }
  const isField = matches(target, 'input,textarea,select') || editorAround(target) !== undefined;
  const stateOf = (): string => (isField && target.isConnected ? engine.line(target) : '');
  const before = stateOf();
  const leftForFrame = (): boolean => {
    if (!trusted || chord.key !== 'Tab' || focused() !== document.body) return false;
    return window !== top || isFrame(nextTabStop(target, chord.modifiers.includes('Shift')) ?? target);
  };
  return {
    gesture: { kind: 'key', chord },
    reaches: (now) => now === target,
    leftForFrame,
    // Until a frame in another process has taken the focus, nothing has it, and the next key would go to that frame.
    isUnderWay: () => leftForFrame() && (window === top || document.hasFocus()),
    verify() {
      if (stateOf() !== before) shown.add(target);
      const now = focused();
      const isNews = now !== target && now !== document.body;
      return isNews ? `Pressed. Focus: ${engine.describe(now)} @${engine.refOf(now)}` : 'Pressed.';
    },
  };
}

async function scrollStep({ element }: StepContext, action: Extract<Action, { kind: 'scroll' }>): Promise<Step> {
  const { ref, direction = 'down', pixels } = action;
  const axis = direction === 'up' || direction === 'down' ? 'top' : 'left';
  const scroller = ref === undefined ? mainScroller(axis) : scrollerAround(element, axis);
  let headline = 'Scrolled to';
  if (ref !== undefined && scroller !== element && action.direction === undefined && pixels === undefined) {
    reveal(element, 'center');
    headline = 'In view at';
  } else {
    const screenful = axis === 'top' ? Math.min(scroller.clientHeight, innerHeight) : scroller.clientWidth;
    const distance = (direction === 'up' || direction === 'left' ? -1 : 1) * (pixels ?? screenful * 0.85);
    if (!scrollBy(scroller, axis, distance)) headline = 'Did not move from';
  }
  // Scroll events and intersection observers run with the next frame.
  await nextFrame();
  return { verify: () => `${headline} ${scrollPosition(scroller, axis)}.` };
}

/** Does the part of an action that is the same for both back ends. */
export function prepare(context: StepContext, action: Action): Step | Promise<Step> {
  const { engine, element, aim, drop, finding } = context;
  const pointer = (): Aim => aim as Aim;
  switch (action.kind) {
    case 'click':
      return clickStep(context, action);
    case 'hover':
      return { gesture: { kind: 'move', point: pointer().point }, reaches: aim?.reaches, verify: () => 'Hovering.' };
    case 'fill':
      return fillStep(context, action.value);
    case 'press':
      return pressStep(context, action);
    case 'select':
      if (element instanceof HTMLSelectElement) {
        return { verify: selectNative(element, nativeOptions(element, action.values)) };
      }
      return finding.custom === 'open' ? { verify: () => 'Open.' } : clickStep(context, PLAIN_CLICK);
    case 'option': {
      const verify = (): string => `Clicked ${finding.target}.`;
      const isKept = matches(element, '[aria-multiselectable=true] [aria-selected=true]');
      return isKept ? { verify: () => 'Selected.' } : { ...clickStep(context, PLAIN_CLICK), verify };
    }
    case 'drag': {
      const gesture: Gesture = { kind: 'drag', point: pointer().point, to: (drop as Aim).point };
      return { gesture, reaches: aim?.reaches, verify: () => 'Dragged.' };
    }
    case 'scroll':
      return scrollStep(context, action);
    case 'upload': {
      const file = context.takeFile();
      attach(engine, element, file);
      return { verify: () => `Attached ${JSON.stringify(file.name)} (${file.size} bytes).` };
    }
  }
}
