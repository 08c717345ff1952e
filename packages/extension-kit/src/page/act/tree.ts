import { activeElement, childrenOf, parentOf, shadowRootOf } from '../dom.js';
import { matches } from '../members.js';

const FRAME_MS = 100;

/** The element and those that it is drawn in, innermost first. */
export function lineage(element: Element | null): Element[] {
  const elements: Element[] = [];
  for (let at = element; at; at = parentOf(at)) elements.push(at);
  return elements;
}

export const closest = (element: Element, selector: string): Element | undefined =>
  lineage(element).find((at) => matches(at, selector));

export function isWithin(node: Node, ancestor: Element): boolean {
  for (let at: Node | null = node; at; at = parentOf(at)) if (at === ancestor) return true;
  return false;
}

/** The innermost element at a point of the viewport. */
export function elementAt(x: number, y: number): Element | null {
  let element = document.elementFromPoint(x, y);
  for (;;) {
    const root = element && shadowRootOf(element);
    const inner = root?.elementFromPoint(x, y);
    if (!inner || inner.getRootNode() !== root) return element;
    element = inner;
  }
}

/** The innermost element that has the focus. */
export const focused = (): Element => activeElement() ?? document.documentElement;

/** The elements in another that match a selector, in shadow roots too. */
export function findIn(parent: Element, selector: string): Element[] {
  return [...drawnElements(parent)].filter((element) => matches(element, selector));
}

/** The elements in another, in the order that they are drawn. Inert ones are left out. */
export function* drawnElements(parent: Element): Generator<Element> {
  for (const child of childrenOf(parent)) {
    if (!(child instanceof Element) || child.hasAttribute('inert')) continue;
    yield child;
    yield* drawnElements(child);
  }
}

export const isRendered = (element: Element): boolean => element.checkVisibility({ visibilityProperty: true });

/** Lets the tasks that are already queued run. Unlike a timer, it is not slowed in a background tab. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => {
      port1.close();
      resolve();
    };
    port2.postMessage(0);
  });
}

/** Waits for the page to be drawn once more, and says whether it was. A background tab is not, or only once a second. */
export async function nextFrame(): Promise<boolean> {
  const isDrawn =
    !document.hidden &&
    (await new Promise<boolean>((resolve) => {
      requestAnimationFrame(() => resolve(true));
      setTimeout(resolve, FRAME_MS, false);
    }));
  await nextTask();
  return isDrawn;
}
