import type { Cdp } from './debugger.js';

/** In a background tab Chrome draws at most once a second, and a capture can hang, unless a screencast asks for frames. */
export async function whileDrawing<T>(cdp: Cdp, work: () => Promise<T>): Promise<T> {
  cdp.on(({ method, params }) => {
    if (method !== 'Page.screencastFrame') return;
    cdp.send('Page.screencastFrameAck', { sessionId: (params as { sessionId: number }).sessionId }).catch(() => {});
  });
  await cdp.send('Page.startScreencast', { format: 'jpeg', quality: 1, maxWidth: 16, maxHeight: 16 });
  try {
    return await work();
  } finally {
    await cdp.send('Page.stopScreencast').catch(() => {});
  }
}
