import { firstChildOf, nextSiblingOf, parentNodeOf, tagOf } from './members.js';

/** The built-in elements that can have a shadow root. Asking Chrome about every element would be slow. */
const SHADOW_HOSTS = new Set(
  'article aside blockquote body div footer h1 h2 h3 h4 h5 h6 header main nav p section span'.split(' '),
);

const { openOrClosedShadowRoot } = chrome.dom;

/** An element's shadow root, open or closed. */
export function shadowRootOf(element: Element, tag = tagOf(element)): ShadowRoot | null {
  if (!(SHADOW_HOSTS.has(tag) || tag.includes('-')) || !(element instanceof HTMLElement)) return null;
  return openOrClosedShadowRoot(element) ?? null;
}

/** Whether an element shows another document. */
export function isFrame(element: Element, tag = tagOf(element)): boolean {
  if (tag === 'object') return (element as HTMLObjectElement).contentWindow !== null;
  return tag === 'iframe' || tag === 'frame' || tag === 'embed' || tag === 'fencedframe';
}

const keptStyles = new WeakMap<Element, CSSStyleDeclaration>();

/** Makes these elements' computed styles ahead of time. The objects are live, so keeping them changes no answer. */
export function keepStyles(elements: Iterable<Element>): void {
  for (const element of elements) keptStyles.set(element, getComputedStyle(element));
}

export const styleOf = (element: Element): CSSStyleDeclaration => keptStyles.get(element) ?? getComputedStyle(element);

/** The children of a node as they are rendered: its shadow tree, or what is assigned to a slot. */
export function childrenOf(node: Node): Node[] {
  if (node instanceof HTMLSlotElement) {
    const assigned = node.assignedNodes();
    if (assigned.length > 0) return assigned;
  }
  const children: Node[] = [];
  const parent = (node instanceof Element && shadowRootOf(node)) || node;
  // Following siblings is several times faster than iterating `childNodes`.
  for (let child = firstChildOf(parent); child; child = nextSiblingOf(child)) children.push(child);
  return children;
}

/** The parent of a node as it is rendered, across slots and shadow roots. */
export function parentOf(node: Node): Element | null {
  const parent = parentNodeOf(node);
  if (parent instanceof ShadowRoot) return parent.host;
  if (!(parent instanceof Element)) return null;
  // `assignedSlot` is null under a closed root, and in a form it can be a field.
  const { assignedSlot } = node as Element;
  if (assignedSlot instanceof HTMLSlotElement) return assignedSlot;
  const slots = shadowRootOf(parent)?.querySelectorAll('slot') ?? [];
  return [...slots].find((slot) => slot.assignedNodes().includes(node)) ?? parent;
}

/** The document and every shadow root in it. */
export function allRoots(): (Document | ShadowRoot)[] {
  const roots: (Document | ShadowRoot)[] = [document];
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const shadow = shadowRootOf(node as Element);
      if (shadow) roots.push(shadow);
    }
  }
  return roots;
}

/** The elements that match a trusted selector, in the document or in any shadow root. */
export function deepQuery<E extends Element = Element>(selector: string, roots = allRoots()): E[] {
  return roots.flatMap((root) => [...root.querySelectorAll<E>(selector)]);
}

/** The focused element, inside shadow roots too. */
export function activeElement(): Element | null {
  let active = document.activeElement;
  for (let inner = active; inner; inner = shadowRootOf(inner)?.activeElement ?? null) active = inner;
  return active;
}

/** A text on one line, with single spaces. */
export function squeeze(text: string): string {
  return text.replace(/[\s\u0085]+/g, ' ').trim();
}
