import type { Gesture, InputBackEnd } from '../../input/gesture.js';
import { pressChord } from './dom-keyboard.js';
import type { DomMouse } from './dom-mouse.js';
import { editorAround, insertText } from './editing.js';
import { changedMeanwhile } from './refusals.js';
import { elementAt, focused } from './tree.js';

/** The back end of DOM events. It lands a gesture only on what `reaches` accepts. */
export function domInput(
  mouse: DomMouse,
  reaches: (element: Element | null) => boolean,
  pause: () => Promise<void>,
): InputBackEnd {
  return {
    async perform(gesture: Gesture) {
      if ('point' in gesture) mouse.move(gesture.point);
      if (gesture.kind === 'move') return;
      // The page's own handlers have run by now, for the hover or the focus.
      const target = 'point' in gesture ? elementAt(gesture.point.x, gesture.point.y) : focused();
      if (!target || !reaches(target)) throw changedMeanwhile('Something else came in the way of the input');
      if (gesture.kind === 'click') mouse.click(gesture.point, gesture);
      else if (gesture.kind === 'drag') await mouse.drag(gesture.point, gesture.to, pause);
      else if (gesture.kind === 'key') pressChord(gesture.chord);
      else insertText(editorAround(target) ?? target, gesture.text);
    },
  };
}
