import { matches } from '../members.js';
import { elementAt, lineage } from './tree.js';

export type Axis = 'top' | 'left';

const viewport = (): Element => document.scrollingElement ?? document.documentElement;

const extent = (element: Element, axis: Axis): number =>
  axis === 'top' ? element.scrollHeight - element.clientHeight : element.scrollWidth - element.clientWidth;

const offset = (element: Element, axis: Axis): number => (axis === 'top' ? element.scrollTop : element.scrollLeft);

const scrolls = (element: Element, axis: Axis): boolean =>
  extent(element, axis) > 0 &&
  element !== document.documentElement &&
  /auto|scroll/.test(getComputedStyle(element)[axis === 'top' ? 'overflowY' : 'overflowX']);

/** What a wheel over this element would scroll. */
export const scrollerAround = (element: Element | null, axis: Axis): Element =>
  lineage(element).find((at) => scrolls(at, axis)) ?? viewport();

/** The page, or in an application whose page does not scroll, the pane in the middle of it. */
export function mainScroller(axis: Axis): Element {
  const middle = elementAt(innerWidth / 2, innerHeight / 2);
  const isModal = lineage(middle).some((at) => matches(at, 'dialog:modal,[aria-modal=true]'));
  return extent(viewport(), axis) > 0 && !isModal ? viewport() : scrollerAround(middle, axis);
}

/** A background tab draws no frames and so sends no scroll events, which virtual lists and feeds depend on. */
function announceScroll(scroller: Element): void {
  if (!document.hidden) return;
  if (scroller === viewport()) document.dispatchEvent(new Event('scroll', { bubbles: true }));
  else scroller.dispatchEvent(new Event('scroll'));
}

/** Scrolls at once, and says whether anything moved. */
export function scrollBy(scroller: Element, axis: Axis, pixels: number): boolean {
  const before = offset(scroller, axis);
  scroller.scrollBy({ [axis]: pixels, behavior: 'instant' });
  const moved = offset(scroller, axis) !== before;
  if (moved) announceScroll(scroller);
  return moved;
}

/** Notes how the boxes around an element are scrolled, to `undo` or `announce` what is scrolled afterwards. */
export function noteScroll(element: Element): { undo(): void; announce(): boolean } {
  const noted = lineage(element).map((at) => ({ at, top: at.scrollTop, left: at.scrollLeft }));
  const moved = (): typeof noted => noted.filter(({ at, top, left }) => at.scrollTop !== top || at.scrollLeft !== left);
  return {
    undo() {
      for (const { at, top, left } of moved()) at.scrollTo({ top, left, behavior: 'instant' });
    },
    announce() {
      const scrollers = moved();
      for (const { at } of scrollers) announceScroll(at);
      return scrollers.length > 0;
    },
  };
}

export function reveal(element: Element, block: ScrollLogicalPosition): void {
  element.scrollIntoView({ block, inline: block === 'center' ? 'center' : 'nearest', behavior: 'instant' });
}

/** Such as `600 of 2400 px`. */
export const scrollPosition = (scroller: Element, axis: Axis): string =>
  `${Math.abs(Math.round(offset(scroller, axis)))} of ${extent(scroller, axis)} px`;
