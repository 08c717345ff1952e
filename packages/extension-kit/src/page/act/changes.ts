import { LIMITS } from '@genkan/core';
import { childrenOf, parentOf, shadowRootOf } from '../dom.js';
import { referenced } from '../labels.js';
import { firstElementOf, nextElementOf, parentElementOf, tagOf } from '../members.js';
import { lineage } from './tree.js';

/** Attributes that are a control's state, as a snapshot shows it. */
const STATE =
  /^(?:disabled|readonly|checked|aria-(?:disabled|expanded|checked|selected|pressed|invalid|current|label|valuenow))$/;

const UNSURVEYED = new Set(['script', 'style', 'template', 'link', 'meta', 'option', 'optgroup', 'br', 'path']);
const EVERYTHING = { subtree: true, childList: true, characterData: true, attributes: true, attributeOldValue: true };

const isShown = (element: Element): boolean =>
  element.checkVisibility({ visibilityProperty: true, opacityProperty: true });

function heldBy(field: Element): string {
  const { type, checked, value } = field as HTMLInputElement;
  return type === 'checkbox' ? String(checked) : value;
}

/** What an action did to a document. */
export interface Changed {
  /** Subtrees that are new, newly shown or rewritten, in document order and none inside another. */
  content: Node[];
  /** Controls whose state changed. */
  states: Element[];
  /** Fields that were given another value, which no mutation tells. */
  values: Element[];
  /** Whether anything went away. */
  lost: boolean;
}

/**
 * Follows a document through one action. Mutations alone do not tell what appeared, since a class on one element or a
 * hover can show another, so it also knows which parts were hidden before. That survey is kept for as long as the
 * document stays untouched between actions.
 */
export class Changes {
  /** Rises with every mutation. */
  count = 0;
  /** A dialog or a disclosure has opened or closed, which Chrome tells the page in a later task. */
  hasToggled = false;
  readonly closedDialogs: HTMLDialogElement[] = [];
  readonly #observer = new MutationObserver((records) => this.#take(records));
  #hidden = new Set<Element>();
  #isSurveyed = false;
  #isWatching = false;
  #content = new Set<Node>();
  #restyled = new Set<Element>();
  #states = new Map<Element, Map<string, string | null>>();
  #values = new Map<Element, string>();
  #lost = false;

  begin(): void {
    this.end();
    this.#take(this.#observer.takeRecords());
    if (this.#isSurveyed) {
      for (const element of [...this.#hidden].filter(isShown)) this.#survey(element);
    } else {
      this.#hidden.clear();
      this.#values.clear();
      this.#observer.observe(document, EVERYTHING);
      this.#survey(document.body ?? document.documentElement);
    }
    for (const field of this.#values.keys()) {
      if (field.isConnected) this.#values.set(field, heldBy(field));
      else this.#values.delete(field);
    }
    this.count = 0;
    this.hasToggled = false;
    this.closedDialogs.length = 0;
    this.#isWatching = true;
    this.#isSurveyed = false;
  }

  /** Whether an element is in something that is new, restyled, or was hidden. */
  touches(element: Element): boolean {
    return this.#isInNew(element) || lineage(element).some((at) => this.#restyled.has(at));
  }

  #isInNew(element: Element): boolean {
    return lineage(element).some((at) => this.#content.has(at) || this.#hidden.has(at));
  }

  /** Counts an element as new though it was there, folded to no size. */
  addContent(element: Element): void {
    this.#content.add(element);
  }

  /** What has changed since `begin`. */
  collect(): Changed {
    this.#take(this.#observer.takeRecords());
    const shown = [...this.#hidden].filter(isShown);
    const wasHidden = (element: Element): boolean => lineage(element).some((at) => this.#hidden.has(at));
    const vanished = [...this.#restyled].filter(
      (at) => at.isConnected && !isShown(at) && !wasHidden(at) && getComputedStyle(at).display !== 'contents',
    );
    for (const element of shown) this.#content.add(element);
    this.#lost ||= vanished.length > 0;
    const content = outermost(this.#content);
    const states = [...this.#states]
      .filter(([at, old]) => at.isConnected && [...old].some(([name, value]) => at.getAttribute(name) !== value))
      .map(([element]) => element)
      .filter((element) => isShown(element) && !this.#isInNew(element));
    const values = [...this.#values]
      .filter(([field, old]) => heldBy(field) !== old && heldBy(field) !== '' && isShown(field))
      .map(([field]) => field);

    for (const element of this.#hidden) if (!element.isConnected) this.#hidden.delete(element);
    for (const node of outermost(new Set([...content, ...this.#restyled]))) {
      if (node instanceof Element) this.#survey(node);
    }
    this.#isSurveyed = true;
    return { content, states, values, lost: this.#lost };
  }

  end(): void {
    this.#isWatching = false;
    [this.#content, this.#restyled, this.#states, this.#lost] = [new Set(), new Set(), new Map(), false];
  }

  #take(records: MutationRecord[]): void {
    if (records.length === 0) return;
    this.#isSurveyed = false;
    if (!this.#isWatching) {
      this.#observer.disconnect();
      this.#hidden.clear();
      this.#values.clear();
      return;
    }
    this.count += records.length;
    for (const record of records) this.#note(record);
  }

  #note({ type, target, addedNodes, removedNodes, attributeName, oldValue }: MutationRecord): void {
    if (type === 'attributes' && attributeName) {
      const element = target as Element;
      this.#restyled.add(element);
      if (attributeName === 'open') this.#noteToggle(element, oldValue !== null);
      if (attributeName === 'aria-expanded' && element.ariaExpanded === 'true' && oldValue !== 'true') {
        for (const panel of referenced(element, 'aria-controls')) this.addContent(panel);
      }
      if (!STATE.test(attributeName)) return;
      const old = this.#states.get(element) ?? new Map<string, string | null>();
      if (!old.has(attributeName)) old.set(attributeName, oldValue);
      this.#states.set(element, old);
      return;
    }
    for (const node of type === 'childList' ? addedNodes : [target]) {
      if (node instanceof Element) this.#content.add(node);
      else if (node instanceof Text && node.data.trim()) this.#content.add(phraseAround(node));
    }
    if (addedNodes.length === 0 && [...removedNodes].some((node) => node.textContent?.trim())) this.#lost = true;
  }

  #noteToggle(element: Element, wasOpen: boolean): void {
    this.hasToggled = true;
    if (element instanceof HTMLDetailsElement && element.open) this.addContent(element);
    if (element instanceof HTMLDialogElement && wasOpen && !element.open) this.closedDialogs.push(element);
  }

  #survey(root: Element): void {
    const queue = [root];
    for (const element of queue) {
      const tag = tagOf(element);
      if (UNSURVEYED.has(tag)) continue;
      if (!isShown(element) && getComputedStyle(element).display !== 'contents') {
        this.#hidden.add(element);
        continue;
      }
      if (this.#hidden.size > 0) this.#hidden.delete(element);
      const isField = tag === 'input' || tag === 'textarea' || tag === 'select';
      if (isField && this.#values.size < LIMITS.watchedFields && !this.#values.has(element)) {
        this.#values.set(element, heldBy(element));
      }
      if (queue.length > LIMITS.surveyedElements || tag === 'svg') continue;
      const shadow = shadowRootOf(element, tag);
      if (shadow) {
        this.#observer.observe(shadow, EVERYTHING);
        queue.push(...shadow.children);
      }
      for (let child = firstElementOf(element); child; child = nextElementOf(child)) queue.push(child);
    }
  }
}

/** A changed number means little without the words beside it, so a short enough line is reported whole. */
function phraseAround(text: Text): Node {
  const isShort = (element: Element): boolean => element.childElementCount <= 3 && element !== document.body;
  const parent = text.parentElement;
  if (!parent || !isShort(parent)) return text;
  const outer = parentElementOf(parent);
  const isPhrase = outer && isShort(outer) && childrenOf(outer).some((at) => at instanceof Text && at.data.trim());
  return isPhrase && outer.textContent.length < 120 ? outer : parent;
}

function outermost(nodes: Set<Node>): Node[] {
  return [...nodes]
    .filter((node) => node.isConnected && !lineage(parentOf(node)).some((at) => nodes.has(at)))
    .slice(0, 500)
    .sort((a, b) => (a.compareDocumentPosition(b) & Node.DOCUMENT_POSITION_FOLLOWING ? -1 : 1));
}
