import { matches } from '../members.js';
import { drawnElements, focused, isRendered, lineage } from './tree.js';

const FOCUSABLE = 'a[href],area[href],button,input,select,textarea,summary,iframe,[tabindex],[contenteditable]';

const isFocusable = (element: Element): element is HTMLElement =>
  matches(element, FOCUSABLE) && !matches(element, ':disabled,[contenteditable=false]:not([tabindex])');

/**
 * Call before the focus moves, and call the result after. In a tab without the system's focus Chrome moves it silently,
 * and pages would never validate or open their lists, so the events are sent from here.
 */
export function noteFocus(): () => void {
  const before = document.hasFocus() ? undefined : focused();
  const announce = (target: Element, types: [string, string], other: Element): void => {
    if (target === document.body) return;
    const init = { composed: true, view: window, relatedTarget: other === document.body ? null : other };
    target.dispatchEvent(new FocusEvent(types[0], init));
    target.dispatchEvent(new FocusEvent(types[1], { ...init, bubbles: true }));
  };
  return () => {
    const after = focused();
    if (!before || after === before || document.hasFocus()) return;
    announce(before, ['blur', 'focusout'], after);
    announce(after, ['focus', 'focusin'], before);
  };
}

/** Moves the focus, or with `undefined` drops it. */
export function moveFocus(element: Element | undefined): void {
  const announce = noteFocus();
  if (element) (element as HTMLElement).focus({ preventScroll: true });
  else (focused() as HTMLElement).blur();
  announce();
}

/** What pressing the mouse on an element gives the focus to. */
export const focusableAround = (element: Element): Element | undefined => lineage(element).find(isFocusable);

function isTabStop(element: Element): boolean {
  if (!isFocusable(element) || !isRendered(element)) return false;
  if (element instanceof HTMLInputElement && element.type === 'radio' && !element.checked) {
    if (radioGroup(element).some((radio) => radio.checked)) return false;
  }
  return element.tabIndex >= 0 || (element.isContentEditable && !element.hasAttribute('tabindex'));
}

/** The enabled radio buttons of which only one can be checked. */
export function radioGroup(radio: HTMLInputElement): HTMLInputElement[] {
  if (!radio.name) return [radio];
  const selector = `input[type=radio][name="${CSS.escape(radio.name)}"]:enabled`;
  const named = (radio.getRootNode() as Document | ShadowRoot).querySelectorAll<HTMLInputElement>(selector);
  return [...named].filter(({ form }) => form === radio.form);
}

/** Where Tab, or Shift+Tab, leads from an element. */
export function nextTabStop(from: Element, backwards: boolean): Element | undefined {
  const scope = document.querySelector('dialog:modal') ?? document.documentElement;
  const rank = (element: Element): number => Math.max((element as HTMLElement).tabIndex, 0) || Number.MAX_SAFE_INTEGER;
  const stops = [...drawnElements(scope)]
    .filter((element) => element === from || isTabStop(element))
    .sort((a, b) => rank(a) - rank(b));
  return stops.at((stops.indexOf(from) + (backwards ? -1 : 1)) % stops.length);
}
