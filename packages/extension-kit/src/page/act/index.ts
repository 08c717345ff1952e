import type { Point } from '../../input/gesture.js';
import type { Engine } from '../engine.js';
import { matches } from '../members.js';
import type { Action, Begun, Clock, Finding, Outcome } from './actions.js';
import { aimThrough } from './aim.js';
import { Changes } from './changes.js';
import { domInput } from './dom-input.js';
import { DomMouse } from './dom-mouse.js';
import { examine } from './examine.js';
import { guardInput } from './guard.js';
import { changedMeanwhile } from './refusals.js';
import { noteScroll } from './scroll.js';
import { prepare } from './steps.js';
import { nextFrame } from './tree.js';
import { Watch } from './watch.js';

/** One step of an action. */
export interface ActParams {
  action: Action;
  isFirst: boolean;
  /** What the gate was shown, if it depended on the target. */
  binding?: string | undefined;
  /** Where this document's probe listens. */
  channel: string;
  /** Whether the worker will send the gesture as trusted input. */
  trusted: boolean;
  /** What Chrome last told the worker about the tab. */
  mayHaveFrames: boolean;
  file?: { name: string; type: string; size: number } | undefined;
}

/** The engine's methods that act on a document. */
export function createActMethods(engine: Engine) {
  const changes = new Changes();
  const mouse = new DomMouse();
  let watch: Watch | undefined;
  let afterGesture: (() => void) | undefined;
  let fileParts: Blob[] = [];
  let hasBegun = Promise.resolve(false);

  function end(): void {
    watch?.end();
    [watch, afterGesture, fileParts] = [undefined, undefined, []];
  }

  /** Checks the target again and acts in the same task, or hands the gesture to the worker under guard. */
  async function act(
    { action, isFirst, binding, channel, trusted, mayHaveFrames, file }: ActParams,
    signal: AbortSignal,
  ): Promise<Begun> {
    if (!isFirst && watch?.step.leftForFrame?.()) throw changedMeanwhile('The focus went into another frame');
    let scroll: ReturnType<typeof noteScroll> | undefined;
    const examined = examine(engine, action, (element) => {
      scroll = noteScroll(element);
    });
    if (examined.finding.frame) throw changedMeanwhile('The input would have gone into another frame');
    if (binding !== undefined && binding !== examined.finding.binding) throw changedMeanwhile('The target changed');
    if (isFirst || !watch) {
      watch?.end();
      watch = new Watch(engine, changes, channel, trusted && action.kind !== 'scroll');
    }
    afterGesture = undefined;
    const current = watch;
    const ended = current.nextStep();
    if (action.kind !== 'click' || matches(examined.element, 'label,input'))
      current.covered.add((examined.element as HTMLLabelElement).control ?? examined.element);
    const takeFile = (): File => {
      const whole = new File(fileParts.splice(0), file?.name ?? '', file);
      if (whole.size !== file?.size) throw changedMeanwhile('The file changed while it was read');
      return whole;
    };
    const prepared = prepare({ ...examined, engine, trusted, shown: current.shown, takeFile }, action);
    const step = prepared instanceof Promise ? await prepared : prepared;
    const { gesture, reaches = () => false, before, after } = step;
    signal.throwIfAborted();
    current.step = step;
    afterGesture = after;

    const { focusOnly, secret } = examined.finding;
    // The worker hears of a new frame a little later than the page does.
    const hasFrames = mayHaveFrames || window.length > 0;
    // Text is typed here if the focus could move to another frame meanwhile, or if there is none to insert.
    const staysHere = gesture?.kind === 'text' && (hasFrames || gesture.text === '');
    if (gesture && trusted && !staysHere) {
      // Input cannot arrive before this task ends, so it can be on its way while the field takes the focus. If that
      // fails, the guard stops it.
      if (before) engine.afterReply(() => current.attempt(before));
      current.guard = guardInput(gesture, (element) => !current.failure && reaches(element), ended);
      return { gesture, hasFrames, focusOnly, secret };
    }
    before?.();
    const pause = async (): Promise<void> => {
      await nextFrame();
      current.poll();
    };
    const performed = gesture && domInput(mouse, reaches, pause).perform(gesture);
    scroll?.announce();
    await performed;
    return { hasFrames, focusOnly, secret };
  }

  return {
    /** Looks at an action's target, and leaves the page as it was. */
    inspect({ action }: { action: Action }): Finding {
      let scroll: ReturnType<typeof noteScroll> | undefined;
      try {
        return examine(engine, action, (element) => {
          scroll = noteScroll(element);
        }).finding;
      } finally {
        scroll?.undo();
      }
    },

    act(params: ActParams, signal: AbortSignal): Promise<Begun> {
      const begun = act(params, signal);
      hasBegun = begun.then(Boolean, () => false);
      return begun;
    },

    /** Whether trusted input has moved the pointer over the target. */
    isHovered: (): boolean => watch?.guard?.hovered ?? false,

    /** A point of a frame in this viewport, if the pointer can get there. With `look`, nothing stays scrolled. */
    through({ ref, point, look }: { ref: string; point: Point; look: boolean }): Point {
      const frame = engine.element(ref);
      const scroll = noteScroll(frame);
      try {
        return aimThrough(engine, frame, point);
      } finally {
        if (look) scroll.undo();
      }
    },

    /**
     * Answers once the page has settled. It is `null` if no action is being followed. To save a round trip it is sent
     * straight after `act`, so it first waits for that, and for any trusted input.
     */
    async settle(_params: object, signal: AbortSignal): Promise<Outcome | 'unreached' | null> {
      if (!(await hasBegun)) return null;
      await watch?.guard?.over.promise;
      signal.throwIfAborted();
      if (watch?.failure) throw watch.failure;
      if (watch?.isUnreached) return 'unreached';
      const after = afterGesture;
      afterGesture = undefined;
      if (watch?.guard?.state !== 'missed') after?.();
      return watch && !watch.isOver ? watch.settle() : null;
    },

    tick: (clock: Clock): void => watch?.tick(clock),

    endAct: end,

    /** Takes the next part of a file to upload. */
    filePart({ data, index }: { data: string; index: number }): void {
      if (index === 0) fileParts = [];
      fileParts.push(new Blob([Uint8Array.fromBase64(data)]));
    },
  };
}
