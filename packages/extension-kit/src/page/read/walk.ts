import { LIMITS } from '@genkan/core';
import { isFrame, parentOf, shadowRootOf } from '../dom.js';
import { firstChildOf, nextSiblingOf, nodeTypeOf } from '../members.js';
import { Colors, type Rgba } from './colors.js';
import { type Area, isInside, LEAST_OPACITY, look, overlaps, type Sight } from './sight.js';
import { marksAround, SmallDigits } from './typography.js';
import { REF, Writer } from './writer.js';

/** Text in a box lower than this, in pixels, cannot be read. */
const LEAST_TEXT_HEIGHT = 4;

/** Elements whose children are not drawn. */
const OPAQUE = new Set(['input', 'select', 'textarea', 'img', 'video', 'audio', 'canvas', 'progress', 'meter']);
const NEVER_DRAWN = new Set(['script', 'style', 'noscript', 'template', 'head', 'defs', 'symbol', 'title', 'desc']);

/** Elements that, inline, are no more than a box around their text. */
const PHRASES = new Set(['span', 'code', 'em', 'strong', 'b', 'i']);

/** Anything but ASCII's punctuation and spaces. */
const WORD = /[^\s!-/:-@[-`{-~]/;

const { ELEMENT_NODE, TEXT_NODE } = Node;

export const isInline = (display: string): boolean =>
  display.startsWith('inline') || display === 'contents' || display.startsWith('ruby') || display.endsWith('math');

/** One pass over what is rendered, in reading order. A subclass decides how each element is written. */
export abstract class Walk {
  /** The frames that were written, each as a line that the worker fills in. */
  readonly frames: { element: Element; behind: Rgba }[] = [];
  protected readonly out = new Writer();
  /** While set, visible text is added here instead of being written. */
  protected captured: string | undefined;
  readonly #colors = new Colors();
  readonly #range = new Range();
  readonly #smallDigits = new SmallDigits();
  readonly #ancestors = new Map<Element, Sight | undefined>();
  readonly #postponed: [Node, Sight | undefined][] = [];
  #depth = 0;
  /** If the last text of this block was code that can be read, the area that it is seen in. */
  #shownCode: Area | undefined;
  /** How many more nodes are looked at. */
  nodesLeft = Number.POSITIVE_INFINITY;

  protected abstract element(sight: Sight): void;

  /** Walks these subtrees. */
  of(nodes: Iterable<Node>, behind?: Rgba): Writer {
    if (behind) this.#colors.behind = behind;
    for (const node of nodes) {
      const parent = parentOf(node);
      const sight = parent ? this.#lookUp(parent) : undefined;
      if (sight || node === document.documentElement) this.#node(node, sight);
      for (const [deep, above] of this.#postponed) this.#node(deep, above);
      this.#postponed.length = 0;
      this.out.break();
    }
    return this.out;
  }

  protected children(sight: Sight): void {
    if (OPAQUE.has(sight.tag)) return;
    const marks = sight.isCode ? undefined : marksAround(sight);
    if (!marks || !this.isSeen(sight)) {
      this.#children(sight);
      return;
    }
    this.#smallDigits.forget();
    this.#add(marks[0]);
    this.#children(sight);
    this.#add(marks[1]);
  }

  #children(sight: Sight): void {
    const { element, tag } = sight;
    const assigned = tag === 'slot' && element instanceof HTMLSlotElement ? element.assignedNodes() : undefined;
    if (assigned?.length) {
      for (const node of assigned) this.#node(node, sight);
    } else if (tag === 'details' && !element.hasAttribute('open')) {
      const summary = element.querySelector(':scope > summary');
      if (summary) this.#node(summary, sight);
    } else {
      const isLeaf = !element.firstElementChild;
      // Asking for a closed root costs as much as reading the styles, and highlighted code has thousands of tokens.
      const isToken = isLeaf && sight.isCode && tag === 'span';
      const root = isToken ? element.shadowRoot : shadowRootOf(element, tag);
      // Reading text through its element spares Chrome an object for the text node.
      if (isLeaf && !root) this.#text(element, element.textContent, sight);
      else for (let node = firstChildOf(root ?? element); node; node = nextSiblingOf(node)) this.#node(node, sight);
    }
  }

  /** The visible text inside an element, which is not written. Controls inside it still are. */
  protected capture(sight: Sight): string {
    const outer = this.captured;
    this.captured = '';
    this.children(sight);
    const text = this.captured;
    this.captured = outer;
    return text;
  }

  /** Ends the line where a block starts or ends. */
  protected break(): void {
    if (this.captured === undefined) this.out.break();
    else this.captured += '\n';
  }

  /** Whether a person can see the element's own box. */
  protected isSeen({ element, opacity, style, area }: Sight): boolean {
    return opacity > LEAST_OPACITY && style.visibility === 'visible' && overlaps(element.getBoundingClientRect(), area);
  }

  #lookUp(element: Element): Sight | undefined {
    if (!this.#ancestors.has(element)) {
      const parent = parentOf(element);
      const above = parent ? this.#lookUp(parent) : undefined;
      this.#ancestors.set(element, parent && !above ? undefined : look(element, above));
    }
    return this.#ancestors.get(element);
  }

  #node(node: Node, parent: Sight | undefined): void {
    if (this.nodesLeft-- <= 0) return;
    const type = nodeTypeOf(node);
    if (type === TEXT_NODE && parent) this.#text(node, (node as Text).data, parent);
    if (type !== ELEMENT_NODE) return;
    if (this.#depth === LIMITS.walkDepth) {
      this.#postponed.push([node, parent]);
      return;
    }
    const sight = look(node as Element, parent);
    if (!sight || NEVER_DRAWN.has(sight.tag)) return;
    if (sight.tag === 'br') this.break();
    else if (!isFrame(sight.element, sight.tag)) this.#enter(sight);
    else if (this.isSeen(sight)) {
      this.frames.push({ element: sight.element, behind: this.#colors.backdrop(sight) });
      this.out.line(`[frame ${REF}]`, sight.element);
    }
  }

  #enter(sight: Sight): void {
    // Boxes side by side are separate words, unless each is one letter of an animated one.
    const isWord =
      !this.out.inCode && sight.display.startsWith('inline-') && (sight.element.firstChild?.nodeValue?.length ?? 0) > 1;
    if (isWord) this.#add(' ');
    if (sight.display !== 'inline') this.#shownCode = undefined;
    this.#depth++;
    this.element(sight);
    this.#depth--;
    if (isWord) this.#add(' ');
  }

  #add(text: string): void {
    if (this.captured === undefined) this.out.text(text);
    else this.captured += text;
  }

  #text(node: Node, data: string, sight: Sight): void {
    if (!/\S/.test(data)) this.#smallDigits.forget();
    else if (!this.#isReadable(node, data, sight)) return;
    if (this.captured === undefined && this.#keepsLines(data, sight)) this.out.preformatted(data);
    else this.#add(data);
  }

  #keepsLines(data: string, sight: Sight): boolean {
    if (this.out.joined > 0 || !(data.includes('\n') || data.startsWith('  '))) return false;
    sight.keepsLines ??= sight.style.whiteSpaceCollapse !== 'collapse';
    return sight.keepsLines;
  }

  #isReadable(node: Node, data: string, sight: Sight): boolean {
    if (!sight.showsText && (sight.opacity <= LEAST_OPACITY || sight.style.visibility !== 'visible')) return false;
    // Half the tokens of highlighted code are punctuation, which can carry no message. It goes with the word before it.
    if (sight.isCode && sight.area === this.#shownCode && !WORD.test(data)) return true;
    this.#shownCode = undefined;
    const box = this.#boxOf(node, sight);
    if (box.height < LEAST_TEXT_HEIGHT || !overlaps(box, sight.area)) return false;
    sight.showsText ||= this.#colors.isLegible(sight, box);
    if (sight.showsText && sight.isCode) this.#shownCode = sight.area;
    else if (sight.showsText) this.#add(this.#smallDigits.signBefore(node, data, box));
    return sight.showsText;
  }

  /** An inline element's box is quicker to get than its text's. It serves unless padding could be all that shows of it. */
  #boxOf(node: Node, { element, tag, display, style, area }: Sight): DOMRect {
    const isPhrase = node === element && display === 'inline' && PHRASES.has(tag);
    if (isPhrase && Number.parseFloat(style.fontSize) >= LEAST_TEXT_HEIGHT) {
      const box = element.getBoundingClientRect();
      if (isInside(box, area)) return box;
    }
    this.#range.selectNodeContents(node);
    return this.#range.getBoundingClientRect();
  }
}
