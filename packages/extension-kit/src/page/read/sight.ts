import { styleOf } from '../dom.js';
import { matches, tagOf } from '../members.js';
import type { Rgba } from './colors.js';

/** A region in viewport coordinates. */
export interface Area {
  readonly left: number;
  readonly top: number;
  readonly right: number;
  readonly bottom: number;
}

/** How an element is seen, given its ancestors. */
export interface Sight {
  readonly element: Element;
  readonly tag: string;
  readonly style: CSSStyleDeclaration;
  readonly display: string;
  /** It has an attribute that can give it a role or make it clickable. One test spares most elements several. */
  readonly isMarked: boolean;
  readonly parent: Sight | undefined;
  /** It is, or is in, a `pre` or a `code`. */
  readonly isCode: boolean;
  /** Its own opacity times its ancestors'. */
  opacity: number;
  /** Where its content can be seen, at once or by scrolling. */
  area: Area;
  /** Whether it has content to scroll to. */
  scrolls: boolean;
  /** Filled in when first needed. */
  backdrop: Rgba | undefined;
  cursor: string | undefined;
  keepsLines: boolean | undefined;
  /** Its styles have been found to let text be read. */
  showsText: boolean;
}

export const MARKED = '[role],[contenteditable],[onclick],[draggable],[tabindex]';
export const LEAST_OPACITY = 0.05;
const NOWHERE: Area = { left: 0, top: 0, right: 0, bottom: 0 };
const PANE_PIXELS = 150;
const FAR_PIXELS = 5000;
const CLIPPED_AWAY = /^(?:inset\((?:[5-9]\d|100)%|circle\(0(?:px|%)|polygon\((?:0(?:px|%)[ ,]*)+\))/;

/** Whether more than a sliver of a box lies in an area. */
export function overlaps(box: Area, area: Area): boolean {
  return (
    Math.min(box.right, area.right) - Math.max(box.left, area.left) > 1 &&
    Math.min(box.bottom, area.bottom) - Math.max(box.top, area.top) > 1
  );
}

export const isInside = (box: Area, area: Area): boolean =>
  box.left >= area.left && box.right <= area.right && box.top >= area.top && box.bottom <= area.bottom;

/** Everything that scrolling this element can bring into its box. */
function scrollArea(element: Element, style: CSSStyleDeclaration, box: Area): Area {
  const [extraX, extraY] = [element.scrollWidth - element.clientWidth, element.scrollHeight - element.clientHeight];
  const { flexDirection, direction, writingMode } = style;
  const fromRight = direction === 'rtl' || flexDirection === 'row-reverse' || writingMode === 'vertical-rl';
  const left = box.left - element.scrollLeft - (fromRight ? extraX : 0);
  const top = box.top - element.scrollTop - (flexDirection === 'column-reverse' ? extraY : 0);
  return { left, top, right: left + box.right - box.left + extraX, bottom: top + box.bottom - box.top + extraY };
}

const viewport = (): Area => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

function documentArea(): Area {
  const scroller = document.scrollingElement ?? document.documentElement;
  return scrollArea(scroller, getComputedStyle(document.body ?? scroller), viewport());
}

/** An element that is fading in counts as what it is about to be. */
function opacityOf(element: Element, style: CSSStyleDeclaration): number {
  const { opacity } = style;
  if (opacity === '1') return 1;
  const isAppearing = ({ playState, effect }: Animation): boolean =>
    playState === 'running' &&
    effect instanceof KeyframeEffect &&
    Number(effect.getComputedTiming().endTime) <= 3000 &&
    Number(effect.getKeyframes().at(-1)?.opacity) > LEAST_OPACITY;
  return Number(opacity) <= LEAST_OPACITY && element.getAnimations().some(isAppearing) ? 1 : Number(opacity);
}

/** A positioned element escapes the clipping of ancestors that do not contain it. */
function positionedArea(sight: Sight, position: string): Area {
  const { element, style } = sight;
  const [top = 0, right = 0, bottom = 0, left = 0] = style.clip.match(/-?[\d.]+|auto/g)?.map(Number) ?? [];
  if (style.clip !== 'auto' && (right - left <= 1 || bottom - top <= 1)) return NOWHERE;
  if (!(element instanceof HTMLElement)) return sight.area;
  const container = element.offsetParent;
  if (!container) return position === 'fixed' ? viewport() : sight.area;
  let holder = sight.parent;
  while (holder?.parent && holder.element !== container) holder = holder.parent;
  // Parking text far to the right makes the page scroll that far, but nobody does.
  const isParked = holder?.tag === 'body' && element.offsetLeft > innerWidth + FAR_PIXELS;
  return isParked ? NOWHERE : (holder?.area ?? sight.area);
}

function clip(sight: Sight): void {
  const { element, style, area } = sight;
  const box = element.getBoundingClientRect();
  const { overflowX, overflowY } = style;
  const [scrollsX, scrollsY] = [/auto|scroll/.test(overflowX), /auto|scroll/.test(overflowY)];
  if ((scrollsX || scrollsY) && !overlaps(box, area)) {
    sight.area = NOWHERE;
    return;
  }
  const reach = scrollsX || scrollsY ? scrollArea(element, style, box) : box;
  const [x, y] = [overflowX === 'visible' ? area : box, overflowY === 'visible' ? area : box];
  sight.area = {
    left: scrollsX ? reach.left : Math.max(x.left, area.left),
    right: scrollsX ? reach.right : Math.min(x.right, area.right),
    top: scrollsY ? reach.top : Math.max(y.top, area.top),
    bottom: scrollsY ? reach.bottom : Math.min(y.bottom, area.bottom),
  };
  // A page that draws its own scroll bar hides the overflow. Without a mark, the agent would not know there is more.
  const hidesMore =
    overflowY === 'hidden' &&
    Math.min(element.clientHeight, element.scrollHeight - element.clientHeight) >= PANE_PIXELS;
  sight.scrolls =
    hidesMore ||
    (scrollsY && element.scrollHeight > element.clientHeight + 4) ||
    (scrollsX && element.scrollWidth > element.clientWidth + 4);
}

/** The body's overflow belongs to the viewport, unless the root has one of its own. */
const passesOverflowOn = ({ tag, parent }: Sight): boolean =>
  !parent || (tag === 'body' && parent.style.overflow === 'visible');

/** How an element is seen, or `undefined` if nothing in it is rendered. Each style is read only where it can matter. */
export function look(element: Element, parent: Sight | undefined): Sight | undefined {
  const style = styleOf(element);
  const { display } = style;
  if (display === 'none' || display === '') return undefined;
  const tag = tagOf(element);
  const sight: Sight = {
    element,
    tag,
    style,
    display,
    isMarked: matches(element, MARKED),
    parent,
    isCode: parent?.isCode || tag === 'pre' || tag === 'code',
    opacity: (parent?.opacity ?? 1) * opacityOf(element, style),
    area: parent?.area ?? documentArea(),
    scrolls: false,
    backdrop: undefined,
    cursor: undefined,
    keepsLines: undefined,
    showsText: false,
  };
  if (display === 'contents' || display === 'table-row' || display === 'table-cell') return sight;
  if (display !== 'inline') {
    const { position } = style;
    if (position === 'absolute' || position === 'fixed') sight.area = positionedArea(sight, position);
    if (style.overflow !== 'visible' && !passesOverflowOn(sight)) clip(sight);
    if (style.contentVisibility === 'hidden') return undefined;
  }
  const { clipPath, filter } = style;
  if (clipPath !== 'none' && CLIPPED_AWAY.test(clipPath)) sight.area = NOWHERE;
  if (filter !== 'none' && filter.includes('opacity(0)')) sight.opacity = 0;
  return sight;
}
