import { type Click, dragPath, type Point } from '../../input/gesture.js';
import type { Modifier } from '../../input/keys.js';
import { isTextField, selectContents } from './editing.js';
import { focusableAround, moveFocus } from './focus.js';
import { closest, elementAt, lineage } from './tree.js';

const BUTTONS = { left: [0, 1], middle: [1, 4], right: [2, 2] } as const;

export const modifierFlags = (modifiers: readonly Modifier[]): EventModifierInit => ({
  altKey: modifiers.includes('Alt'),
  ctrlKey: modifiers.includes('Control'),
  metaKey: modifiers.includes('Meta'),
  shiftKey: modifiers.includes('Shift'),
});

function eventInit({ x, y }: Point, more: PointerEventInit = {}): PointerEventInit {
  const place = { clientX: x, clientY: y, screenX: x + screenX, screenY: y + screenY, view: window };
  const pointer = { pointerId: 1, pointerType: 'mouse', isPrimary: true, pressure: more.buttons ? 0.5 : 0 };
  return { bubbles: true, cancelable: true, composed: true, ...place, ...pointer, ...more };
}

/** Sends a pointer event and its mouse twin. */
function both(target: Element, name: string, init: PointerEventInit): void {
  target.dispatchEvent(new PointerEvent(`pointer${name}`, { button: -1, ...init }));
  target.dispatchEvent(new MouseEvent(`mouse${name}`, init));
}

/** Chrome does not run a `javascript:` link for a click from this world, so the probe sends that one from the page's. */
export function sendClick(target: Element, init: PointerEventInit = eventInit({ x: 0, y: 0 })): void {
  const isScript = (closest(target, 'a[href]') as HTMLAnchorElement | undefined)?.protocol === 'javascript:';
  if (!isScript || target.dispatchEvent(new PointerEvent('genkan:click', init))) {
    target.dispatchEvent(new PointerEvent('click', init));
  }
}

const under = ({ x, y }: Point): Element => elementAt(x, y) ?? document.documentElement;

/** A mouse made of DOM events, in the order that Chrome sends them. It remembers what it is over. */
export class DomMouse {
  #over: Element | null = null;

  move(point: Point, more: PointerEventInit = {}): Element {
    const target = under(point);
    const init = eventInit(point, more);
    const previous = this.#over?.isConnected ? this.#over : null;
    if (previous !== target) {
      const [from, to] = [lineage(previous), lineage(target)];
      const local = { ...init, bubbles: false, cancelable: false, composed: false };
      if (previous) both(previous, 'out', { ...init, relatedTarget: target });
      for (const left of from) if (!to.includes(left)) both(left, 'leave', { ...local, relatedTarget: target });
      both(target, 'over', { ...init, relatedTarget: previous });
      for (const entered of to.toReversed()) {
        if (!from.includes(entered)) both(entered, 'enter', { ...local, relatedTarget: previous });
      }
      this.#over = target;
    }
    both(target, 'move', init);
    return target;
  }

  /** Presses a button. Says whether the page let mouse events follow, and whether it let the default happen. */
  #press(target: Element, init: PointerEventInit): { compatible: boolean; allowed: boolean } {
    const compatible = target.dispatchEvent(new PointerEvent('pointerdown', { ...init, detail: 0 }));
    const allowed = compatible && target.dispatchEvent(new MouseEvent('mousedown', init));
    if (allowed) moveFocus(focusableAround(target));
    return { compatible, allowed };
  }

  #release(target: Element, init: PointerEventInit, compatible: boolean): void {
    target.dispatchEvent(new PointerEvent('pointerup', { ...init, detail: 0 }));
    if (compatible) target.dispatchEvent(new MouseEvent('mouseup', init));
  }

  /** Clicks where the mouse has been moved to. */
  click(point: Point, { button: name, count, modifiers }: Click): void {
    const [button, buttons] = BUTTONS[name];
    for (let detail = 1; detail <= count; detail++) {
      const held = { ...modifierFlags(modifiers), button, detail };
      const pressed = under(point);
      const { compatible, allowed } = this.#press(pressed, eventInit(point, { ...held, buttons }));
      if (allowed && detail === 3 && isTextField(pressed)) selectContents(pressed);
      const init = eventInit(point, held);
      if (name === 'right') pressed.dispatchEvent(new PointerEvent('contextmenu', init));
      const released = under(point);
      this.#release(released, init, compatible);
      const around = lineage(released);
      const common = lineage(pressed).find((element) => around.includes(element));
      if (name !== 'left') common?.dispatchEvent(new PointerEvent('auxclick', init));
      else if (common) sendClick(common, init);
      if (detail === 2 && name === 'left') common?.dispatchEvent(new MouseEvent('dblclick', init));
    }
  }

  /** Drags from where the mouse has been moved to. `pause` lets the page catch up between moves. */
  async drag(from: Point, to: Point, pause: () => Promise<void>): Promise<void> {
    const pressed = under(from);
    const { compatible, allowed } = this.#press(pressed, eventInit(from, { button: 0, buttons: 1, detail: 1 }));
    await pause();
    const source = lineage(pressed).find((element) => (element as HTMLElement).draggable);
    if ((allowed || !compatible) && source && (await dragAndDrop(source, from, to, pause))) return;
    for (const point of dragPath(from, to)) {
      this.move(point, { buttons: 1 });
      await pause();
    }
    this.#release(under(to), eventInit(to, { button: 0, detail: 1 }), compatible);
  }
}

/** HTML drag and drop. It is false if the page would not start one, which leaves a pointer drag. */
async function dragAndDrop(source: Element, from: Point, to: Point, pause: () => Promise<void>): Promise<boolean> {
  const dataTransfer = new DataTransfer();
  const send = (target: Element, type: string, point: Point): boolean =>
    target.dispatchEvent(new DragEvent(type, { ...eventInit(point, { buttons: 1 }), dataTransfer }));
  if (!send(source, 'dragstart', from)) return false;
  source.dispatchEvent(new PointerEvent('pointercancel', eventInit(from)));
  await pause();
  let over: Element | undefined;
  let accepted = false;
  for (const point of dragPath(from, to)) {
    const target = under(point);
    send(source, 'drag', point);
    if (target !== over) {
      send(target, 'dragenter', point);
      if (over) send(over, 'dragleave', point);
      over = target;
    }
    accepted = !send(target, 'dragover', point);
    await pause();
  }
  if (over) send(over, accepted ? 'drop' : 'dragleave', to);
  send(source, 'dragend', to);
  return true;
}
