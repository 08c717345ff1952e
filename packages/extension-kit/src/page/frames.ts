import { webOrigin } from '@genkan/core';
import { randomToken } from './connection.js';
import { deepQuery } from './dom.js';
import type { Engine } from './engine.js';
import type { Box } from './protocol.js';

/** How a document tells its parent which frame it is in. A frame in a shadow root has no index, so it posts a token. */
export type Place = { index: number } | { token: string };

const TOKEN_PREFIX = 'genkan-frame-';
const TOKEN_WAIT_MS = 1000;
const TOKENS_KEPT = 100;

/** The origin that a frame was asked to load, which it may have left since. `null` if it was given content instead. */
export function declaredOrigin(frame: Element): string | null | undefined {
  const address = frame instanceof HTMLObjectElement ? frame.data : (frame as HTMLIFrameElement).src;
  return frame.hasAttribute('srcdoc') || /^(?:data|blob):/.test(address) ? null : webOrigin(address);
}

/** Where a frame's document is drawn in this viewport, and by how much it is scaled. */
export function contentBox(frame: Element): Box & { scale: number } {
  const outer = frame.getBoundingClientRect();
  const { paddingLeft, paddingTop } = getComputedStyle(frame);
  const scale = outer.width / (frame as HTMLElement).offsetWidth || 1;
  const [left, top] = [Number.parseFloat(paddingLeft) || 0, Number.parseFloat(paddingTop) || 0];
  return {
    x: outer.x + (frame.clientLeft + left) * scale,
    y: outer.y + (frame.clientTop + top) * scale,
    width: (frame.clientWidth - left) * scale,
    height: (frame.clientHeight - top) * scale,
    scale,
  };
}

/** The methods that match a frame's element with its document, for which Chrome has no call. */
export function createFrameMethods(engine: Engine) {
  const senders = new Map<string, MessageEventSource | null>();
  const arrivals = new EventTarget();
  addEventListener(
    'message',
    (event) => {
      if (!event.isTrusted || typeof event.data !== 'string' || !event.data.startsWith(TOKEN_PREFIX)) return;
      event.stopImmediatePropagation();
      if (senders.size >= TOKENS_KEPT) senders.clear();
      if (!senders.has(event.data)) senders.set(event.data, event.source);
      arrivals.dispatchEvent(new Event(event.data));
    },
    true,
  );

  async function senderOf(token: string): Promise<MessageEventSource | null | undefined> {
    if (!senders.has(token)) {
      const signal = AbortSignal.timeout(TOKEN_WAIT_MS);
      await new Promise((resolve) => {
        arrivals.addEventListener(token, resolve, { signal });
        signal.addEventListener('abort', resolve);
      });
    }
    return senders.get(token);
  }

  return {
    framePlace(): Place {
      for (let index = 0; index < parent.length; index++) if (parent[index] === window) return { index };
      const token = TOKEN_PREFIX + randomToken();
      parent.postMessage(token, '*');
      return { token };
    },

    /** The ref of the frame element at a child's place. */
    async frameAt(place: Place): Promise<string | null> {
      const child = 'index' in place ? window[place.index] : await senderOf(place.token);
      const frames = deepQuery<HTMLIFrameElement>('iframe, frame, object', 'index' in place ? [document] : undefined);
      const frame = child && frames.find(({ contentWindow }) => contentWindow === child);
      if (!frame) return null;
      await engine.reserve(1);
      return engine.refOf(frame);
    },

    frameBox: ({ ref }: { ref: string }): Box & { scale: number } => contentBox(engine.element(ref)),
  };
}
