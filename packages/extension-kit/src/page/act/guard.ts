import type { Gesture } from '../../input/gesture.js';
import { elementAt, focused } from './tree.js';

const POINTER = ['pointerdown', 'mousedown', 'pointerup', 'mouseup', 'click', 'auxclick', 'dblclick', 'contextmenu'];
const EVENTS = {
  move: [],
  click: POINTER,
  drag: POINTER,
  key: ['keydown', 'keypress', 'keyup', 'beforeinput', 'paste'],
  text: ['beforeinput'],
} as const;

/** The person's own input must never stay blocked, whatever became of the worker. */
const BLOCK_MS = 1000;

/** Watches trusted input arrive. */
export interface Guard {
  /** `waiting` until the input arrives; `missed` if it would have landed on something else and was stopped. */
  state: 'waiting' | 'landed' | 'missed';
  /** Whether the pointer has been seen over the target. */
  hovered: boolean;
  /** Resolved once no more of the input is to come. The worker says so, but for a text the page knows it sooner. */
  readonly over: PromiseWithResolvers<void>;
}

/**
 * Trusted input is aimed in one task and arrives in a later one, when something else may lie under the point or have the
 * focus. This checks it again on arrival, and stops it there.
 */
export function guardInput(
  gesture: Gesture,
  reaches: (element: Element | null) => boolean,
  signal: AbortSignal,
): Guard {
  const guard: Guard = { state: 'waiting', hovered: false, over: Promise.withResolvers() };
  const options = { capture: true, signal };
  const under = (event: Event): Element | null =>
    elementAt((event as MouseEvent).clientX, (event as MouseEvent).clientY);
  let checks = gesture.kind === 'click' ? gesture.count : 1;
  let missedAt = 0;

  const onInput = (event: Event): void => {
    if (!event.isTrusted) return;
    // A listener of the page's may have kept the first event to itself.
    const isFirst = event.type === EVENTS[gesture.kind][0] || guard.state === 'waiting';
    if (isFirst && checks > 0 && guard.state !== 'missed') {
      // The modifiers go down first, and the key itself is checked again.
      if (gesture.kind !== 'key' || (event as KeyboardEvent).key === gesture.chord.key) checks--;
      guard.state = reaches('point' in gesture ? under(event) : focused()) ? 'landed' : 'missed';
      missedAt = event.timeStamp;
    }
    if (guard.state !== 'missed' || event.timeStamp - missedAt > BLOCK_MS) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  };
  // In a field of one line, `input` is the last thing that happens, and the window is the last to hear of it.
  const onTyped = ({ isTrusted }: Event): void => {
    if (isTrusted && guard.state === 'landed' && focused() instanceof HTMLInputElement) guard.over.resolve();
  };
  if (gesture.kind === 'text' && !gesture.text.includes('\n')) addEventListener('input', onTyped, { signal });
  signal.addEventListener('abort', () => guard.over.resolve());
  for (const type of EVENTS[gesture.kind]) addEventListener(type, onInput, options);

  const onMove = (event: Event): void => {
    guard.hovered = event.isTrusted && reaches(under(event));
    if (gesture.kind === 'move' && guard.hovered) guard.state = 'landed';
  };
  if ('point' in gesture) addEventListener('pointermove', onMove, options);
  // Chrome's own menu would open on the person's screen, where the agent can neither see nor close it.
  if (gesture.kind === 'click') addEventListener('contextmenu', (event) => event.preventDefault(), { signal });
  return guard;
}
