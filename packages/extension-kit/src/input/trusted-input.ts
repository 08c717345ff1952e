import type { Cdp } from '../debugger/debugger.js';
import { editCommand } from './commands.js';
import { type Click, dragPath, type Gesture, type InputBackEnd, type Point } from './gesture.js';
import type { Chord, Key, Modifier } from './keys.js';
import { modifierKey } from './modifiers.js';

const MODIFIER_BITS = { Alt: 1, Control: 2, Meta: 4, Shift: 8 } as const;
const BUTTON_BITS = { left: 1, right: 2, middle: 4 } as const;
const COPY_LINK_OR_MOVE = 19;

const bits = (modifiers: readonly Modifier[]): number => modifiers.reduce((sum, held) => sum | MODIFIER_BITS[held], 0);

/**
 * The back end of trusted input. Chrome keeps commands in order, so a gesture's are sent together: a move that is
 * awaited alone takes until the next frame.
 */
export function trustedInput(cdp: Cdp, isMac: boolean): InputBackEnd {
  const mouse = (type: string, point: Point, more: object = {}): Promise<unknown> =>
    cdp.send('Input.dispatchMouseEvent', { type, ...point, ...more });

  const key = (type: string, { key, code, keyCode }: Key, held: readonly Modifier[], more = {}): Promise<unknown> =>
    cdp.send('Input.dispatchKeyEvent', {
      type,
      key,
      code,
      windowsVirtualKeyCode: keyCode,
      modifiers: bits(held),
      ...more,
    });

  function click(point: Point, { button, count, modifiers }: Click): Promise<unknown>[] {
    const sent = [mouse('mouseMoved', point, { modifiers: bits(modifiers) })];
    for (let clickCount = 1; clickCount <= count; clickCount++) {
      const more = { button, clickCount, modifiers: bits(modifiers) };
      sent.push(mouse('mousePressed', point, { ...more, buttons: BUTTON_BITS[button] }));
      sent.push(mouse('mouseReleased', point, more));
    }
    return sent;
  }

  function press(chord: Chord): Promise<unknown>[] {
    const { modifiers, text } = chord;
    const command = editCommand(chord);
    // On macOS, editing shortcuts belong to the menu bar, which sent keys do not pass.
    const commands = isMac && command && modifiers.includes('Meta') ? [command] : [];
    return [
      ...modifiers.map((held, index) => key('rawKeyDown', modifierKey(held), modifiers.slice(0, index + 1))),
      key(text ? 'keyDown' : 'rawKeyDown', chord, modifiers, { text, commands }),
      key('keyUp', chord, modifiers),
      ...modifiers.toReversed().map((held, index) => key('keyUp', modifierKey(held), modifiers.slice(0, -index - 1))),
    ];
  }

  async function drag(from: Point, to: Point): Promise<void> {
    const held = { button: 'left', buttons: 1 };
    let data: object | undefined;
    const stopListening = cdp.on(({ method, params }) => {
      if (method === 'Input.dragIntercepted') data = (params as { data: object }).data;
    });
    // An HTML drag that is not intercepted becomes the system's, and follows the person's own pointer.
    await cdp.send('Input.setInterceptDrags', { enabled: true });
    try {
      await Promise.all([mouse('mouseMoved', from), mouse('mousePressed', from, { ...held, clickCount: 1 })]);
      const path = dragPath(from, to);
      for (const point of path) await mouse('mouseMoved', point, held);
      if (data) {
        const carried = { dragOperationsMask: COPY_LINK_OR_MOVE, ...data };
        const send = (type: string, point: Point): Promise<unknown> =>
          cdp.send('Input.dispatchDragEvent', { type, ...point, data: carried });
        await send('dragEnter', from);
        for (const point of [...path, to]) await send('dragOver', point);
        await send('drop', to);
      } else await mouse('mouseReleased', to, { button: 'left', clickCount: 1 });
    } finally {
      stopListening();
      await cdp.send('Input.setInterceptDrags', { enabled: false }).catch(() => {});
    }
  }

  return {
    async perform(gesture: Gesture) {
      if (gesture.kind === 'click') await Promise.all(click(gesture.point, gesture));
      else if (gesture.kind === 'key') await Promise.all(press(gesture.chord));
      else if (gesture.kind === 'text') await cdp.send('Input.insertText', { text: gesture.text });
      else if (gesture.kind === 'move') await mouse('mouseMoved', gesture.point);
      else await drag(gesture.point, gesture.to);
    },
  };
}
