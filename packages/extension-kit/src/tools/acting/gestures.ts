import { GenkanError } from '@genkan/core';
import type { Cdp } from '../../debugger/debugger.js';
import { whileDrawing } from '../../debugger/drawing.js';
import type { Frame } from '../../frames/index.js';
import { watched } from '../../frames/watchdog.js';
import type { Gesture } from '../../input/gesture.js';
import { trustedInput } from '../../input/trusted-input.js';
import type { Begun, Outcome } from '../../page/act/actions.js';
import type { Settling } from './settling.js';
import { inTopViewport, isMac } from './target.js';

/** After a scroll, Chrome routes input by the old layout for a frame or two. */
const HOVER_ATTEMPTS = 12;

/** Waits for something that needs the page's thread, unless a dialog gets in the way. */
export const unlessBlocked = <T>(frame: Frame, start: () => Promise<T>): Promise<T> =>
  watched(frame.caller, start, frame.link);

/** Input that closes its tab detaches the debugger before Chrome has answered. The page tells whether it landed. */
function unlessDetached(error: unknown): void {
  if (!GenkanError.wrap(error).message.startsWith('Detached while handling command')) throw error;
}

async function sendGesture(cdp: Cdp, frame: Frame, gesture: Gesture, isWary: boolean): Promise<void> {
  const input = trustedInput(cdp, isMac());
  const send = (what: Gesture): Promise<void> => unlessBlocked(frame, () => input.perform(what));
  if (!isWary || !('point' in gesture)) return send(gesture);
  // A press that strays into another frame cannot be stopped there, so the pointer must be seen to arrive first.
  const arriveAndSend = async (): Promise<void> => {
    for (let attempt = 0; attempt < HOVER_ATTEMPTS; attempt++) {
      const point = await inTopViewport(frame, gesture.point);
      await send({ kind: 'move', point });
      if (!(await frame.call('isHovered', {}))) continue;
      if (gesture.kind === 'drag') return send({ ...gesture, point, to: await inTopViewport(frame, gesture.to, true) });
      return gesture.kind === 'move' ? undefined : send({ ...gesture, point });
    }
    throw new GenkanError('NOT_ACTIONABLE', 'Something else lies under the pointer.', 'Take a new snapshot.');
  };
  // A hover or a drag has frames drawn for its whole length already.
  return gesture.kind === 'click' ? whileDrawing(cdp, arriveAndSend) : arriveAndSend();
}

/** Sends a step's gesture, if the page leaves it to trusted input, and waits for the page to settle. */
export async function finishStep(
  settling: Settling,
  frame: Frame,
  cdp: Cdp | undefined,
  begun: Promise<Begun>,
): Promise<Outcome | undefined> {
  const send = async (isWary: boolean): Promise<boolean> => {
    const { gesture, hasFrames } = await begun;
    if (!cdp || !gesture) return false;
    await sendGesture(cdp, frame, gesture, isWary || hasFrames).catch(unlessDetached);
    return true;
  };
  let outcome = await settling.settle(frame, send(false));
  const { gesture, hasFrames } = await begun;
  // Chrome drops the pointer's input until a new page has been drawn. The page saw none of it, so it is sent again.
  if (outcome === 'unreached' && gesture && 'point' in gesture && !hasFrames) {
    await send(true);
    outcome = await settling.settle(frame);
  }
  if (outcome !== 'unreached') return outcome;
  throw new GenkanError('NOT_ACTIONABLE', 'The input was not seen to reach the target.', 'Look before you try again.');
}
