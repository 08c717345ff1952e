import { contains, firstElementOf, matches, nextElementOf } from '../members.js';
import type { Sight } from './sight.js';

export type Rgba = readonly [red: number, green: number, blue: number, alpha: number];

/** Text is lost in its background when no channel differs by more than this, out of 255. */
const LEAST_DIFFERENCE = 12;
const CLEAR = 'rgba(0, 0, 0, 0)';
const PICTURES = 'img, video, canvas, svg, picture';

/** How far around a text, in ancestors and in children of each, something painted behind it is looked for. */
const NEARBY_LEVELS = 6;
const NEARBY_CHILDREN = 12;

const blend = ([r, g, b, a]: Rgba, under: Rgba): Rgba => [
  r * a + under[0] * (1 - a),
  g * a + under[1] * (1 - a),
  b * a + under[2] * (1 - a),
  1,
];

const isAlike = (text: Rgba, under: Rgba): boolean =>
  Math.max(Math.abs(text[0] - under[0]), Math.abs(text[1] - under[1]), Math.abs(text[2] - under[2])) * text[3] <=
  LEAST_DIFFERENCE;

function covers(element: Element, box: DOMRect): boolean {
  const { left, right, top, bottom } = element.getBoundingClientRect();
  const [x, y] = [box.left + box.width / 2, box.top + box.height / 2];
  return left <= x && x <= right && top <= y && y <= bottom;
}

/** Tells whether text stands out from what is behind it. One serves a single walk. */
export class Colors {
  /** What shows through a document that sets no background. In a frame, that is its parent's. */
  behind: Rgba = [255, 255, 255, 1];
  readonly #parsed = new Map<string, Rgba>();
  #canvas: OffscreenCanvasRenderingContext2D | null = null;

  isLegible(sight: Sight, box: DOMRect): boolean {
    const color = this.#parse(sight.style.webkitTextFillColor);
    if (!isAlike(color, this.backdrop(sight))) return true;
    // Only text that seems lost gets the slow look for anything else that sets it off.
    const { style, element } = sight;
    if (element instanceof SVGElement || style.textShadow !== 'none' || style.webkitTextStrokeWidth !== '0px') {
      return true;
    }
    let level = 0;
    for (let at: Sight | undefined = sight; at; at = at.parent, level++) {
      if (at.style.backgroundClip === 'text') return true;
      if (color[3] > 0.1 && this.#isPainted(at, color, box, level < NEARBY_LEVELS ? sight.element : undefined)) {
        return true;
      }
      if (this.#parse(at.style.backgroundColor)[3] === 1) break;
    }
    return false;
  }

  /** Whether an ancestor has a picture or a layer behind the text. */
  #isPainted({ element, style }: Sight, color: Rgba, box: DOMRect, text: Element | undefined): boolean {
    if (style.backgroundImage !== 'none') return true;
    if (!text) return false;
    const paints = (layer: CSSStyleDeclaration): boolean => {
      const fill = this.#parse(layer.backgroundColor);
      return layer.backgroundImage !== 'none' || (fill[3] > 0.2 && !isAlike(color, fill));
    };
    for (const pseudo of ['::before', '::after']) {
      const layer = getComputedStyle(element, pseudo);
      if (layer.content !== 'none' && layer.position === 'absolute' && paints(layer)) return true;
    }
    let child = firstElementOf(element);
    for (let count = 0; child && count < NEARBY_CHILDREN; count++, child = nextElementOf(child)) {
      if (contains(child, text) || !covers(child, box)) continue;
      if (matches(child, PICTURES) || child.querySelector(PICTURES) || paints(getComputedStyle(child))) return true;
    }
    return false;
  }

  /** The colour behind an element's text. */
  backdrop(sight: Sight): Rgba {
    if (!sight.backdrop) {
      const own = sight.style.backgroundColor;
      const under = sight.parent ? this.backdrop(sight.parent) : canvasColor(sight.style, this.behind);
      sight.backdrop = own === CLEAR ? under : blend(this.#parse(own), under);
    }
    return sight.backdrop;
  }

  #parse(color: string): Rgba {
    let parsed = this.#parsed.get(color);
    if (!parsed) {
      const [r = 0, g = 0, b = 0, a = 1] = color.startsWith('rgb')
        ? (color.match(/[\d.]+/g) ?? []).map(Number)
        : this.#paint(color);
      parsed = [r, g, b, a];
      this.#parsed.set(color, parsed);
    }
    return parsed;
  }

  /** Colours in other spaces, such as `oklch()`, are computed as written, and a canvas converts them. */
  #paint(color: string): number[] {
    this.#canvas ??= new OffscreenCanvas(1, 1).getContext('2d', { willReadFrequently: true });
    const canvas = this.#canvas as OffscreenCanvasRenderingContext2D;
    canvas.clearRect(0, 0, 1, 1);
    canvas.fillStyle = color;
    canvas.fillRect(0, 0, 1, 1);
    return [...canvas.getImageData(0, 0, 1, 1).data].map((value, channel) => (channel === 3 ? value / 255 : value));
  }
}

/** What Chrome paints behind a page that sets no background. */
function canvasColor(root: CSSStyleDeclaration, behind: Rgba): Rgba {
  const declared = document.querySelector<HTMLMetaElement>('meta[name=color-scheme]')?.content ?? '';
  const scheme = root.colorScheme === 'normal' ? declared : root.colorScheme;
  const isDark =
    scheme.includes('dark') && (!scheme.includes('light') || matchMedia('(prefers-color-scheme: dark)').matches);
  return isDark ? [18, 18, 18, 1] : behind;
}
