import type { Point } from '../../input/gesture.js';
import { contentBox } from '../frames.js';

/** The pictures that show an area's map. */
export function picturesOf(area: HTMLAreaElement): Iterable<Element> {
  const name = CSS.escape(area.closest('map')?.name ?? '');
  return (area.getRootNode() as ParentNode).querySelectorAll(`img[usemap="#${name}"]`);
}

const middleOf = (points: Point[]): Point => ({
  x: points.reduce((sum, { x }) => sum + x, 0) / points.length,
  y: points.reduce((sum, { y }) => sum + y, 0) / points.length,
});

/** Points to try for an area: its middle, and as that of a bent shape may lie outside it, that of each three corners. */
export function pointsInShape(element: Element, picture: Element): Point[] {
  if (!(element instanceof HTMLAreaElement)) return [];
  const { x, y } = contentBox(picture);
  const pairs = [...element.coords.matchAll(/(-?[\d.]+)[\s,]+(-?[\d.]+)/g)];
  const corners = pairs.map(([, left, top]) => ({ x: x + Number(left), y: y + Number(top) }));
  return corners.length > 0 ? [corners, ...corners.map((_, at) => corners.slice(at, at + 3))].map(middleOf) : [];
}
