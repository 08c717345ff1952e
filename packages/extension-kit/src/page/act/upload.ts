import { parentOf } from '../dom.js';
import type { Engine } from '../engine.js';
import { matches } from '../members.js';
import { announceValue } from './editing.js';
import { notActionable } from './refusals.js';
import { findIn } from './tree.js';

const FILE_INPUT = 'input[type=file]';

export const isFileInput = (element: Element): element is HTMLInputElement => matches(element, FILE_INPUT);

/** The file input that an element is or stands for, since most are hidden behind a button. Otherwise, the element. */
export function uploadTarget(element: Element): Element {
  const own = (element instanceof HTMLLabelElement && element.control) || element;
  if (isFileInput(own)) return own;
  const parent = parentOf(element);
  const isButton = matches(element, 'button,[role=button],a,input[type=button]');
  for (const box of isButton && parent ? [element, parent] : [element]) {
    const [input, ...others] = findIn(box, FILE_INPUT);
    if (input && others.length === 0) return input;
  }
  return element;
}

/** Gives a file to a file input, or drops it on anything else. */
export function attach(engine: Engine, target: Element, file: File): void {
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(file);
  if (isFileInput(target)) {
    target.files = dataTransfer.files;
    announceValue(target);
    return;
  }
  const isTaken = (type: string): boolean =>
    !target.dispatchEvent(new DragEvent(type, { bubbles: true, cancelable: true, composed: true, dataTransfer }));
  isTaken('dragenter');
  if (isTaken('dragover') && isTaken('drop')) return;
  throw notActionable(`${engine.describe(target)} takes no files.`, 'Give the file input, its label or a drop zone.');
}
