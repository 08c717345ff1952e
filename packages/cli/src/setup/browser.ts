import { REFERENCE_EXTENSION } from '@genkan/core';
import { fingerprint } from '@genkan/core/protocol';
import type { HostKey, TrustStore } from '@genkan/node';
import { type ConnectedBrowser, listConnectedBrowsers } from '@genkan/node/admin';
import { tell, waitOrSkip } from '../terminal/ask.js';
import { appExtension } from './stable-copy.js';

const OPTIONS_URL = `chrome-extension://${REFERENCE_EXTENSION.id}/options.html`;

/** The home is a hidden folder, which a file dialog does not list. */
const PASTE_PATH: Partial<Record<NodeJS.Platform, string>> = { darwin: 'Cmd+Shift+G', linux: 'Ctrl+L', win32: 'Alt+D' };

/** Walks the person through what only they can do in the browser, and says whether it ended with the key pinned. */
export async function connectBrowser(trust: TrustStore, key: HostKey): Promise<boolean> {
  const connected = (): ConnectedBrowser[] =>
    listConnectedBrowsers(trust.home).filter(({ extensionId }) => extensionId === REFERENCE_EXTENSION.id);
  const pinned = (): ConnectedBrowser | undefined => connected().find((browser) => browser.pinned);

  if (!connected().length) {
    tell(
      'step',
      'Load the extension in your browser:',
      '1. Open chrome://extensions, and turn on Developer mode.',
      `2. Choose Load unpacked, press ${PASTE_PATH[process.platform] ?? 'Ctrl+L'}, and paste this folder:`,
      `   ${appExtension(trust.home)}`,
    );
    await waitOrSkip('the extension', () => connected()[0]);
  }
  if (!pinned()) {
    tell(
      'step',
      `Open the extension's options (${OPTIONS_URL}).`,
      'Pair the browser there only if it shows this fingerprint:',
      `   ${fingerprint(key.id)}`,
    );
  }
  const browser = connected().length ? await waitOrSkip('you to pair the browser', pinned) : undefined;
  if (!browser) return false;
  tell('success', `${browser.label} is paired.`);

  const passkey = (): object | undefined => trust.read().browsers.find(({ id }) => id === browser.id)?.credentials[0];
  if (!passkey()) {
    tell(
      'step',
      'Recommended: add a passkey on the same page.',
      'Weighty approvals then need your touch, not only a click.',
    );
    if (await waitOrSkip('a passkey', passkey)) tell('success', 'The passkey is enrolled.');
  }
  return true;
}
