import type { Point } from '../../input/gesture.js';
import { isFrame, parentOf } from '../dom.js';
import type { Engine } from '../engine.js';
import { contentBox } from '../frames.js';
import { matches } from '../members.js';
import { picturesOf, pointsInShape } from './image-map.js';
import { notActionable } from './refusals.js';
import { reveal } from './scroll.js';
import { closest, elementAt, isRendered, isWithin, lineage } from './tree.js';

export const CONTROL =
  'a[href],button,input,select,textarea,summary,[role=button],[role=link],[role=checkbox],[role=switch],[role=menuitem]';

/** Shares of a box to try, the middle first. */
const SPOTS = [
  [0.5, 0.5],
  [0.15, 0.5],
  [0.85, 0.5],
  [0.5, 0.15],
  [0.5, 0.85],
  [0.03, 0.1],
  [0.97, 0.9],
] as const;

/** How much taller than a field the box around it and its decorations can be. */
const FIELD_PADDING = 48;

/** A point at which the pointer reaches an element. */
export interface Aim {
  point: Point;
  /** What is really there. */
  hit: Element;
  /** Whether landing on an element counts as landing on the target. */
  reaches(hit: Element | null): boolean;
}

const labelsOf = (element: Element): Element[] => [...((element as HTMLInputElement).labels ?? [])];

/** The control inside `element` that would take a click on `hit`. */
export function controlBetween(hit: Element, element: Element): Element | undefined {
  const path = lineage(hit);
  return path.slice(0, Math.max(path.indexOf(element), 0)).find((at) => matches(at, CONTROL));
}

function reaches(element: Element, hit: Element | null): boolean {
  if (!hit || (isFrame(hit) && hit !== element)) return false;
  if (isWithin(hit, element)) return true;
  const label = closest(hit, 'label') as HTMLLabelElement | undefined;
  if (label?.control === element) return !controlBetween(hit, label);
  return closest(element, CONTROL) === hit;
}

/** Widgets draw placeholders and values over their field, and some shrink the field itself to a dot. */
function decorates(field: Element, hit: Element | null): boolean {
  if (!hit || isFrame(hit) || closest(hit, CONTROL)) return false;
  const around = lineage(hit);
  const box = lineage(field).find((at) => around.includes(at));
  const height = (element: Element): number => element.getBoundingClientRect().height;
  return !!box && box !== document.body && Math.max(height(box), height(hit)) <= height(field) + FIELD_PADDING;
}

function* pointsOn(surface: Element): Generator<Point> {
  const boxes: DOMRect[] = [...surface.getClientRects()].filter(({ width, height }) => width && height).slice(0, 3);
  if (boxes.length === 0) {
    const contents = new Range();
    contents.selectNodeContents(surface);
    boxes.push(contents.getBoundingClientRect());
  }
  for (const box of boxes) {
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [width, height] = [Math.min(box.right, innerWidth) - left, Math.min(box.bottom, innerHeight) - top];
    if (width > 0 && height > 0) for (const [x, y] of SPOTS) yield { x: left + width * x, y: top + height * y };
  }
}

/** What can be clicked for an element: itself, then its labels, then the box around a field that is too small to hit. */
function* surfacesOf(element: Element, isField: boolean): Generator<Element> {
  if (isRendered(element) || getComputedStyle(element).display === 'contents') yield element;
  if (element instanceof HTMLAreaElement) yield* picturesOf(element);
  yield* labelsOf(element).filter(isRendered);
  const parent = parentOf(element);
  if (isField && parent && isRendered(element) && element.getBoundingClientRect().width < 4) yield parent;
}

/**
 * Finds a point at which the pointer reaches an element, scrolling if it must.
 * @throws `NOT_ACTIONABLE` if it is hidden or covered.
 */
export function aim(engine: Engine, element: Element, isField = false): Aim {
  const accepts = (hit: Element | null): boolean => reaches(element, hit) || (isField && decorates(element, hit));
  let cover: Element | undefined;
  for (const surface of surfacesOf(element, isField)) {
    for (const block of [undefined, 'center', 'end', 'start'] as const) {
      if (block) reveal(surface, block);
      let fallback: Aim | undefined;
      for (const point of [...pointsInShape(element, surface), ...pointsOn(surface)]) {
        const hit = elementAt(point.x, point.y);
        if (!hit) continue;
        // A row's middle may hold its Delete button, which is not what was asked for.
        if (!accepts(hit)) cover ??= block ? hit : undefined;
        else if (controlBetween(hit, element)) fallback ??= { point, hit, reaches: accepts };
        else return { point, hit, reaches: (now) => accepts(now) && !controlBetween(now as Element, element) };
      }
      if (fallback) return fallback;
    }
  }
  throw unreachable(engine, element, cover);
}

export function unreachable(engine: Engine, element: Element, cover: Element | null | undefined): Error {
  const target = engine.describe(element);
  if (!cover) return notActionable(`${target} is not visible.`, 'Open whatever holds it, or take a new snapshot.');
  if (isWithin(element, cover)) {
    return notActionable(`${target} does not take the pointer now.`, 'Close any open dialog or menu first.');
  }
  const own = lineage(element);
  const layers = lineage(cover).filter((at) => !own.includes(at));
  const layer = layers.findLast((at) => getComputedStyle(at).position !== 'static') ?? cover;
  return notActionable(
    `${target} is covered by ${engine.describe(layer)} @${engine.refOf(layer)}.`,
    'Close or answer that first; page_snapshot with its ref shows it.',
  );
}

/** @throws `NOT_ACTIONABLE` if the element is disabled. */
export function checkEnabled(engine: Engine, element: Element): void {
  const control = element instanceof HTMLLabelElement ? element.control : closest(element, CONTROL);
  if (matches(element, ':disabled') || control?.matches(':disabled') || closest(element, '[aria-disabled=true]')) {
    throw notActionable(`${engine.describe(element)} is disabled.`, 'Do what the page needs first, then try again.');
  }
}

/** Where a point of a frame's viewport lies in this document's. */
export function outOfFrame(frame: Element, point: Point): Point {
  const { x, y, scale } = contentBox(frame);
  return { x: x + point.x * scale, y: y + point.y * scale };
}

export function intoFrame(frame: Element, point: Point): Point {
  const { x, y, scale } = contentBox(frame);
  return { x: (point.x - x) / scale, y: (point.y - y) / scale };
}

/**
 * Brings a point of a frame into view, and gives it in this document's viewport.
 * @throws `NOT_ACTIONABLE` if something covers the frame there.
 */
export function aimThrough(engine: Engine, frame: Element, inner: Point): Point {
  const ways = [
    () => {},
    () => reveal(frame, 'center'),
    () => scrollBy({ top: outOfFrame(frame, inner).y - innerHeight / 2, behavior: 'instant' }),
  ];
  let cover: Element | null = null;
  for (const scroll of ways) {
    scroll();
    const point = outOfFrame(frame, inner);
    cover = elementAt(point.x, point.y);
    if (cover === frame) return point;
  }
  throw unreachable(engine, frame, cover);
}
