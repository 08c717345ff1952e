import { focused, isWithin, lineage } from './tree.js';

const TYPED = new Set(['text', 'search', 'url', 'tel', 'email', 'password', 'number']);

/** A field whose value is typed, as opposed to picked. */
export function isTextField(element: Element): element is HTMLInputElement | HTMLTextAreaElement {
  return element instanceof HTMLTextAreaElement || (element instanceof HTMLInputElement && TYPED.has(element.type));
}

/** The root of the rich editor that an element is in. */
export function editorAround(element: Element): HTMLElement | undefined {
  const elements = lineage(element) as HTMLElement[];
  const outside = elements.findIndex((at) => !at.isContentEditable);
  return outside === 0 ? undefined : outside < 0 ? document.body : elements[outside - 1];
}

export const isEditable = (element: Element): boolean => isTextField(element) || editorAround(element) !== undefined;

export function selectContents(element: Element): void {
  if (isTextField(element)) element.select();
  else getSelection()?.selectAllChildren(element);
  // Editors keep a selection of their own, and would otherwise learn of this one only after the text had arrived.
  if (!isTextField(element)) document.dispatchEvent(new Event('selectionchange'));
}

export function moveCaretToEnd(): void {
  getSelection()?.modify('move', 'forward', 'documentboundary');
  document.dispatchEvent(new Event('selectionchange'));
}

/** Edits at the caret as the browser does for a key: the page may take the edit over in `beforeinput`. */
export function edit(target: Element, inputType: string, command: string, data?: string): void {
  const init = { bubbles: true, cancelable: true, composed: true, inputType, data: data ?? null };
  if (!target.dispatchEvent(new InputEvent('beforeinput', init))) return;
  // The command goes to whatever has the focus, which a handler may just have moved.
  if (isWithin(focused(), target)) document.execCommand(command, false, data);
}

/** Types over the selection. */
export function insertText(target: Element, text: string): void {
  if (text) edit(target, 'insertText', 'insertText', text);
  else edit(target, 'deleteContentBackward', 'delete');
}

/** Tells the page of a value that was set for it, as a picker does. */
export function announceValue(element: Element): void {
  element.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  element.dispatchEvent(new Event('change', { bubbles: true }));
}
