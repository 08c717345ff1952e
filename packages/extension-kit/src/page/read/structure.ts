import { tagOf } from '../members.js';
import { implicitRole, roleOf } from '../roles.js';
import type { Sight } from './sight.js';

export const roleIn = ({ element, tag, isMarked }: Sight): string =>
  isMarked ? roleOf(element, tag) : implicitRole(element, tag);

export const isCell = (role: string): boolean =>
  role === 'cell' || role === 'gridcell' || role === 'columnheader' || role === 'rowheader';

/** A row that holds another table or a page's headings is there for layout, and its cells are blocks. */
export const isOneLineRow = (row: Element): boolean => !row.querySelector('table, h1, h2');

export function headingLevel(heading: Element): number {
  const level = Number(heading.ariaLevel ?? tagOf(heading).slice(1));
  return level >= 1 && level <= 6 ? Math.floor(level) : 2;
}

/** Numbers the items of ordered lists as a walk meets them. */
export class ListNumbers {
  readonly #last = new Map<Element, number>();

  /** `3. `, or nothing for an item that shows no number. */
  markerOf({ element, parent, style, display }: Sight): string {
    const list = parent?.element;
    if (!(list instanceof HTMLOListElement) || display !== 'list-item' || style.listStyleType === 'none') return '';
    const step = list.reversed ? -1 : 1;
    const first = list.reversed && !list.hasAttribute('start') ? list.childElementCount : list.start;
    const last = this.#last.get(list) ?? first - step;
    const number = element.hasAttribute('value') ? (element as HTMLLIElement).value : last + step;
    this.#last.set(list, number);
    return `${number}. `;
  }
}
