import type { Span } from '@genkan/core';
import { allRoots, deepQuery, isFrame } from './dom.js';
import type { Engine } from './engine.js';
import { contentBox } from './frames.js';
import { Labels } from './labels.js';
import { parentElementOf } from './members.js';
import type { Box } from './protocol.js';

/** A secret can run on from one of these into the next. */
const INLINE = new Set('a b code em i kbd mark s samp small span strong tt u var'.split(' '));
const UNDRAWN = new Set(['script', 'style', 'noscript', 'title']);

const SURVEYS_KEPT = 4;

/** What a screenshot may have to cover in one document. */
export interface Survey {
  /** All its text, for the worker to find secrets in. It knows ones that this process must not. */
  text: string;
  /** The fields that are secret, and have a value. */
  fields: Box[];
  frames: { ref: string; box: Box & { scale: number } }[];
  viewport: Box;
  size: { width: number; height: number };
  pixelRatio: number;
}

/** Where in the surveyed text a node's part starts. An element's part is its value, which is covered whole. */
type Piece = { start: number; node: Text | Element };

const boxOf = ({ x, y, width, height }: DOMRect): Box => ({ x, y, width, height });
const isDrawn = ({ width, height }: Box): boolean => width > 0 && height > 0;

function blockOf(node: Node): Element | null {
  let block = node.parentElement;
  while (block && INLINE.has(block.localName)) block = parentElementOf(block);
  return block;
}

function gather(roots: (Document | ShadowRoot)[]): { text: string; pieces: Piece[] } {
  const pieces: Piece[] = [];
  let text = '';
  let lastBlock: Element | null = null;
  for (const root of roots) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      const block = blockOf(node);
      if (block && UNDRAWN.has(block.localName)) continue;
      if (block !== lastBlock) text += '\n';
      lastBlock = block;
      pieces.push({ start: text.length, node: block?.localName === 'option' ? selectOf(block) : (node as Text) });
      text += (node as Text).data;
    }
  }
  for (const field of deepQuery<HTMLInputElement>('input, textarea', roots)) {
    pieces.push({ start: text.length + 1, node: field });
    text += `\n${field.value || field.placeholder}`;
  }
  return { text, pieces };
}

const selectOf = (option: Element): Element => option.closest('select') ?? option;

function boxesIn({ start, node }: Piece, [from, to]: Span): DOMRect[] {
  if (node instanceof Element) return [node.getBoundingClientRect()];
  const range = new Range();
  range.setStart(node, Math.min(Math.max(0, from - start), node.length));
  range.setEnd(node, Math.min(to - start, node.length));
  return [...range.getClientRects()];
}

/** The methods with which the worker learns what to blank in a screenshot. */
export function createCoverMethods(engine: Engine) {
  const surveys = new Map<string, Piece[]>();
  return {
    /** `id` names the survey for `coverSpans`. It is kept until then, or until a few more have been made. */
    async survey({ id }: { id: string }): Promise<Survey> {
      engine.working();
      const roots = allRoots();
      const frames = deepQuery('iframe, frame, object, embed, fencedframe', roots).filter(
        (frame) => isFrame(frame) && frame.checkVisibility({ visibilityProperty: true, opacityProperty: true }),
      );
      await engine.reserve(frames.length);
      const labels = new Labels();
      const fields = deepQuery<HTMLInputElement>('input', roots)
        .filter((field) => field.value && engine.secrets.isSecret(field, labels))
        .map((field) => boxOf(field.getBoundingClientRect()));
      const { text, pieces } = gather(roots);
      surveys.set(id, pieces);
      for (const old of [...surveys.keys()].slice(0, -SURVEYS_KEPT)) surveys.delete(old);
      const { scrollWidth, scrollHeight } = document.scrollingElement ?? document.documentElement;
      return {
        text,
        fields: fields.filter(isDrawn),
        frames: frames.map((frame) => ({ ref: engine.refOf(frame), box: contentBox(frame) })),
        viewport: { x: scrollX, y: scrollY, width: innerWidth, height: innerHeight },
        size: { width: scrollWidth, height: scrollHeight },
        pixelRatio: devicePixelRatio,
      };
    },

    /** The boxes in which these parts of a survey's text are drawn. The spans are in order. */
    coverSpans({ id, spans }: { id: string; spans: Span[] }): Box[] {
      const pieces = surveys.get(id);
      if (!pieces) throw new Error('Too many screenshots of this page are under way.');
      surveys.delete(id);
      const boxes: DOMRect[] = [];
      let first = 0;
      for (const span of spans) {
        while ((pieces[first + 1]?.start ?? Number.POSITIVE_INFINITY) <= span[0]) first++;
        for (let at = first; (pieces[at]?.start ?? Number.POSITIVE_INFINITY) < span[1]; at++) {
          boxes.push(...boxesIn(pieces[at] as Piece, span));
        }
      }
      return boxes.map(boxOf).filter(isDrawn);
    },

    /** Scrolls an element into view if need be, and gives its box. */
    bringIntoView({ ref }: { ref: string }): Box {
      const element = engine.element(ref);
      element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
      return boxOf(element.getBoundingClientRect());
    },
  };
}
