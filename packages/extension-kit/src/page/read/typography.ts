import type { Sight } from './sight.js';

type Marks = readonly [before: string, after: string];

const STRUCK: Marks = ['~~', '~~'];
const ROOT: Marks = ['√(', ')'];
const BRACKETS: Marks = ['(', ')'];

/** What goes around each child of a formula's part, by its place there. */
const FORMULA_PARTS = new Map<string, readonly (Marks | undefined)[]>([
  ['mfrac', [BRACKETS, ['/(', ')']]],
  ['msup', [undefined, ['^(', ')']]],
  ['msub', [undefined, ['_(', ')']]],
  ['msubsup', [undefined, ['_(', ')'], ['^(', ')']]],
]);

/** The marks that keep what an element's look says of its text: an old price is no price, and a half is not 12. */
export function marksAround({ element, tag, parent, style }: Sight): Marks | undefined {
  const parts = parent && FORMULA_PARTS.get(parent.tag);
  if (parts) return parts[[...parent.element.children].indexOf(element)];
  if (tag === 'msqrt') return ROOT;
  return style.textDecorationLine === 'line-through' ? STRUCK : undefined;
}

/** Keeps small raised or lowered digits from joining the number before them, as cents and powers would. */
export class SmallDigits {
  readonly #range = new Range();
  #number: { node: Node; height: number } | undefined;

  /** What goes before a visible text, given its node or its element. It must be told of each, in order. */
  signBefore(node: Node, data: string, box: DOMRect): string {
    const before = this.#number;
    this.#number = /\d/.test(data.at(-1) ?? '') ? { node, height: box.height } : undefined;
    if (!before || box.height >= before.height * 0.9 || !/^[-−+]?\d/.test(data)) return '';
    this.#range.selectNodeContents(before.node);
    const line = [...this.#range.getClientRects()].at(-1);
    const touches =
      line && Math.abs(box.left - line.right) < line.height / 3 && box.top < line.bottom && box.bottom > line.top;
    if (!touches || box.height >= line.height * 0.9) return '';
    return box.bottom > line.bottom ? '_' : '^';
  }

  forget(): void {
    this.#number = undefined;
  }
}
