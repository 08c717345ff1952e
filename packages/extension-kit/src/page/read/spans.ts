import type { Sight } from './sight.js';

/** More empty cells than this in one place would say no more. */
const MOST_BLANKS = 30;

type Blanks = { before: number; after: number };
const NONE: Blanks = { before: 0, after: 0 };

/** The edges that end so many cells. */
export const edges = (count: number): string => `|${' |'.repeat(count - 1)}`;

function blanksIn(section: HTMLTableSectionElement): Map<Element, Blanks> {
  const blanks = new Map<Element, Blanks>();
  /** For each column, the first row in which it is free again. */
  const freeFrom: number[] = [];
  const isShown = (element: Element): boolean => element.checkVisibility();
  for (const [index, row] of [...section.rows].filter(isShown).entries()) {
    let column = 0;
    for (const cell of [...row.cells].filter(isShown)) {
      let before = 0;
      while ((freeFrom[column + before] ?? 0) > index && before < MOST_BLANKS) before++;
      const after = Math.min(cell.colSpan - 1, MOST_BLANKS);
      column += before;
      for (let left = after; left >= 0; left--) freeFrom[column++] = index + (cell.rowSpan || Number.POSITIVE_INFINITY);
      blanks.set(cell, { before, after });
    }
  }
  return blanks;
}

/** Says where cells that span rows or columns leave gaps. Without them, a value would be read under the wrong heading. */
export class Spans {
  readonly #sections = new Map<Element, Map<Element, Blanks> | undefined>();

  /** How many empty cells stand before a cell, and after it. */
  around({ element, parent }: Sight): Blanks {
    const section = parent?.parent?.element;
    if (!(section instanceof HTMLTableSectionElement)) return NONE;
    if (!this.#sections.has(section)) {
      const hasSpans = section.querySelector(':scope > tr > :is([rowspan], [colspan])');
      this.#sections.set(section, hasSpans ? blanksIn(section) : undefined);
    }
    return this.#sections.get(section)?.get(element) ?? NONE;
  }
}
