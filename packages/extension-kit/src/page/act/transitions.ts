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

/**
 * What fades in would be taken for invisible, and what fades out would cover the next target. In a background tab such
 * an animation does not even start, so it is skipped to its end rather than waited for.
 */
export async function skipTransitions(transitions: Transition[]): Promise<void> {
  for (const transition of transitions) transition.finish();
  if (await nextFrame()) return;
  // Pages remove a dialog when its animation has ended, which Chrome tells them only with a frame.
  for (const transition of transitions) {
    const { target } = transition.effect;
    if (transition instanceof CSSAnimation) {
      target.dispatchEvent(
        new AnimationEvent('animationend', { bubbles: true, animationName: transition.animationName }),
      );
    } else if (transition instanceof CSSTransition) {
      target.dispatchEvent(
        new TransitionEvent('transitionend', { bubbles: true, propertyName: transition.transitionProperty }),
      );
    }
  }
}
