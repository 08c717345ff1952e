import { nextFrame } from './tree.js';

/** Longer animations are decoration rather than something that is on its way in or out. */
const TRANSITION_MS = 700;
/** What decides whether a thing can be seen and reached. A change of colour does not. */
const PRESENCE =
  /opacity|visibility|display|transform|translate|scale|height|width|rows|clip|^(?:left|right|top|bottom)$/i;

type Transition = Animation & { effect: KeyframeEffect & { target: Element } };

/** The running animations that will soon have shown or hidden an element for which `isChanged` holds. */
export function shortTransitions(isChanged: (element: Element) => boolean): Transition[] {
  return document.getAnimations().filter((animation): animation is Transition => {
    const { effect, playState, playbackRate } = animation;
    if (playState !== 'running' || !playbackRate || !(effect instanceof KeyframeEffect) || !effect.target) return false;
    return (
      Number(effect.getComputedTiming().endTime) <= TRANSITION_MS &&
      isChanged(effect.target) &&
      effect.getKeyframes().some((frame) => Object.keys(frame).some((property) => PRESENCE.test(property)))
    );
  });
}

/** Whether a transition changes a box's height, as an accordion's does. */
export const unfolds = (transition: Transition): boolean =>
  transition instanceof CSSTransition && /height|rows/.test(transition.transitionProperty);

/** Sends an event that Chrome is keeping for the next frame, and keeps the page from getting it twice. */
function sendEarly(target: Element, event: Event): void {
  const drawn = new AbortController();
  const swallow = (late: Event): void => {
    if (late.isTrusted && late.target === target) late.stopImmediatePropagation();
  };
  target.getRootNode().addEventListener(event.type, swallow, { capture: true, signal: drawn.signal });
  requestAnimationFrame(() => drawn.abort());
  target.dispatchEvent(event);
}

/**
 * What fades in would be taken for invisible, and what fades out would cover the next target. In a background tab such
 * an animation does not even start, so it is skipped to its end rather than waited for. Chrome tells a page of that
 * end, and of a dialog that has closed, only with a frame.
 */
export async function skipToEnd(transitions: Transition[], closed: HTMLDialogElement[]): Promise<void> {
  for (const transition of transitions) transition.finish();
  if (await nextFrame()) return;
  for (const dialog of closed) sendEarly(dialog, new Event('close'));
  for (const transition of transitions) {
    const { target } = transition.effect;
    if (transition instanceof CSSAnimation) {
      sendEarly(target, new AnimationEvent('animationend', { bubbles: true, animationName: transition.animationName }));
    } else if (transition instanceof CSSTransition) {
      sendEarly(
        target,
        new TransitionEvent('transitionend', { bubbles: true, propertyName: transition.transitionProperty }),
      );
    }
  }
}
