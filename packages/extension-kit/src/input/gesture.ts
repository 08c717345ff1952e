import type { Chord, Modifier } from './keys.js';

export interface Point {
  x: number;
  y: number;
}

export interface Click {
  button: 'left' | 'right' | 'middle';
  count: number;
  modifiers: Modifier[];
}

/** What a person's hands would do. Points are in the viewport of the document that prepared the gesture. */
export type Gesture =
  | { kind: 'move'; point: Point }
  | ({ kind: 'click'; point: Point } & Click)
  | { kind: 'drag'; point: Point; to: Point }
  | { kind: 'key'; chord: Chord }
  | { kind: 'text'; text: string };

/** A back end: DOM events in the page, or trusted input through the debugger. */
export interface InputBackEnd {
  perform(gesture: Gesture): Promise<void>;
}

/** The points that a drag passes. Libraries start one only after a small move, and pick a place after several more. */
export function dragPath(from: Point, to: Point): Point[] {
  const distance = Math.hypot(to.x - from.x, to.y - from.y) || 1;
  const at = (share: number): Point => ({ x: from.x + (to.x - from.x) * share, y: from.y + (to.y - from.y) * share });
  return [at(Math.min(6 / distance, 0.2)), at(Math.min(12 / distance, 0.4)), at(1 - Math.min(2 / distance, 0.1)), to];
}
