import { SCREENS } from '../gate/screens.js';
import type { Kit } from '../kit.js';

/** The extension's one offscreen document, which wakes the worker as soon as it is stopped. */
export function offscreenService(_kit: Kit): { open(): Promise<void> } {
  let opening: Promise<void> | undefined;
  const create = async (): Promise<void> => {
    if (await chrome.offscreen.hasDocument()) return;
    await chrome.offscreen.createDocument({
      url: SCREENS.offscreen,
      reasons: ['WORKERS', 'IFRAME_SCRIPTING'],
      justification: 'Restart the service worker when it stops, and hold the script sandbox.',
    });
  };
  return {
    open: () => {
      opening ??= create().finally(() => {
        opening = undefined;
      });
      return opening;
    },
  };
}
