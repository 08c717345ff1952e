import { GenkanError } from '@genkan/core';
import { SCREENS, type ScreenReply, type ScreenRequests, VIEW_PORT, type View } from './screens.js';

/** Each call changes the view, and a screen that drew every one would be too busy for a click on Stop. */
const VIEW_GAP_MS = 100;

type Sender = chrome.runtime.MessageSender;

/** The worker's side of each request that a screen can make. */
export type ScreenHandlers = {
  [Name in keyof ScreenRequests]: (
    params: Parameters<ScreenRequests[Name]>[0],
    sender: Sender,
  ) => Promise<ReturnType<ScreenRequests[Name]> extends null ? unknown : ReturnType<ScreenRequests[Name]>>;
};

/** Whether a message comes from one of the extension's own screens, rather than a content script or a sandboxed frame. */
export function isOwnScreen({ id, origin, url, frameId = 0 }: Sender, extensionId: string): boolean {
  const own = `chrome-extension://${extensionId}`;
  const page = url?.split(/[?#]/)[0];
  return (
    id === extensionId &&
    origin === own &&
    frameId === 0 &&
    [SCREENS.prompt, SCREENS.popup, SCREENS.options].some((name) => page === `${own}/${name}`)
  );
}

/** Serves the screens. Returns a function that sends them the current view. */
export function routeScreens(ready: Promise<{ handlers: ScreenHandlers; view(): View }>): () => void {
  const ports = new Set<chrome.runtime.Port>();
  let scheduled = false;
  let publishedAt = -VIEW_GAP_MS;

  const send = (view: View): void => {
    publishedAt = performance.now();
    for (const port of ports) port.postMessage(view);
  };

  const publish = (): void => {
    if (scheduled || ports.size === 0) return;
    scheduled = true;
    setTimeout(
      async () => {
        const { view } = await ready;
        scheduled = false;
        send(view());
      },
      publishedAt + VIEW_GAP_MS - performance.now(),
    );
  };

  const answer = async (name: string, params: unknown, sender: Sender): Promise<unknown> => {
    if (!isOwnScreen(sender, chrome.runtime.id))
      throw new GenkanError('USER_DENIED', "Only the extension's own pages may ask this.", '');
    const { handlers, view } = await ready;
    if (!Object.hasOwn(handlers, name))
      throw new GenkanError('INVALID_ARGUMENT', 'There is no such request.', 'Reload this page.');
    try {
      return await handlers[name as keyof ScreenHandlers](params as never, sender);
    } finally {
      // Ahead of the reply, or the screen would show the state from before its own change for a moment.
      send(view());
    }
  };

  chrome.runtime.onConnect.addListener((port) => {
    if (port.name !== VIEW_PORT) return;
    if (!port.sender || !isOwnScreen(port.sender, chrome.runtime.id)) return port.disconnect();
    ports.add(port);
    port.onDisconnect.addListener(() => ports.delete(port));
    void ready.then(({ view }) => ports.has(port) && port.postMessage(view()));
  });

  chrome.runtime.onMessage.addListener(
    (message: { screen?: unknown; params?: unknown } | null, sender, reply: (reply: ScreenReply<unknown>) => void) => {
      if (typeof message?.screen !== 'string') return false;
      answer(message.screen, message.params ?? {}, sender).then(
        (value) => reply({ value: value ?? null }),
        (error: unknown) => reply({ error: GenkanError.wrap(error).toJSON() }),
      );
      return true;
    },
  );

  return publish;
}
