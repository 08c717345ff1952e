import { SCREENS } from './screens.js';

const SIZE = { width: 460, height: 680 };

/** Whether a tab is a prompt's, which no agent may list, raise or close. */
export function isPromptTab({ url, pendingUrl }: Pick<chrome.tabs.Tab, 'url' | 'pendingUrl'>): boolean {
  return (url || pendingUrl || '').startsWith(chrome.runtime.getURL(SCREENS.prompt));
}

/** The windows that show prompts. A page can neither read, cover nor click them. */
export class PromptWindows {
  readonly #windows = new Map<string, Promise<number | undefined>>();

  async open(promptId: string): Promise<void> {
    const created = chrome.windows.create({
      url: `${SCREENS.prompt}#${promptId}`,
      type: 'popup',
      focused: true,
      ...SIZE,
    });
    this.#windows.set(
      promptId,
      created.then(
        (window) => window?.id,
        () => undefined,
      ),
    );
    await created;
  }

  async close(promptId: string): Promise<void> {
    const opening = this.#windows.get(promptId);
    this.#windows.delete(promptId);
    const id = await opening;
    // The person may have closed it already.
    if (id !== undefined) await chrome.windows.remove(id).catch(() => undefined);
  }

  /** The prompt that a window shows. */
  async promptIn(windowId: number | undefined): Promise<string | undefined> {
    for (const [promptId, id] of [...this.#windows])
      if (windowId !== undefined && (await id) === windowId) return promptId;
    return undefined;
  }

  /** Closes the windows of an earlier worker, whose prompts ended with it. */
  async closeStale(): Promise<void> {
    const tabs = await chrome.tabs.query({ url: chrome.runtime.getURL(`${SCREENS.prompt}*`) });
    await Promise.allSettled(tabs.map(({ id }) => id !== undefined && chrome.tabs.remove(id)));
  }
}
