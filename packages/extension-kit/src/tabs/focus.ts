/** The last two of something: what is in front now, and what was before. */
type Front = [now?: number, before?: number];

/**
 * Chrome brings a page's new tab or window to the front, even when that page was in the background.
 * @returns a function that undoes this, unless the person was looking at the opener.
 */
export function createFocusKeeper(): (popupId: number, openerId: number) => Promise<void> {
  const tabsInFront = new Map<number, Front>();
  let windowInFront: Front = [];

  void chrome.tabs.query({ active: true }).then((tabs) => {
    for (const { id, windowId } of tabs) if (!tabsInFront.has(windowId)) tabsInFront.set(windowId, [id]);
  });
  void chrome.windows.getAll().then((windows) => {
    if (windowInFront.length === 0) windowInFront = [windows.find(({ focused }) => focused)?.id];
  });
  chrome.tabs.onActivated.addListener(({ tabId, windowId }) => {
    tabsInFront.set(windowId, [tabId, tabsInFront.get(windowId)?.[0]]);
  });
  chrome.windows.onRemoved.addListener((windowId) => tabsInFront.delete(windowId));
  chrome.windows.onFocusChanged.addListener((windowId) => {
    if (windowId !== chrome.windows.WINDOW_ID_NONE && windowId !== windowInFront[0]) {
      windowInFront = [windowId, windowInFront[0]];
    }
  });

  return async (popupId, openerId) => {
    const { active, windowId } = await chrome.tabs.get(popupId);
    if (!active) return;
    const tabBefore = tabsInFront.get(windowId)?.find((id) => id !== popupId);
    if (tabBefore === openerId) return;
    if (tabBefore !== undefined) await chrome.tabs.update(tabBefore, { active: true });

    const windowBefore = windowInFront.find((id) => id !== windowId);
    const isNewWindow = tabBefore === undefined;
    if (isNewWindow && windowBefore !== undefined && tabsInFront.get(windowBefore)?.[0] !== openerId) {
      await chrome.windows.update(windowBefore, { focused: true });
    }
  };
}

/** The window that the person last browsed in. A prompt's window is not one. */
export function browsingWindow(): Promise<chrome.windows.Window | undefined> {
  return chrome.windows.getLastFocused({ windowTypes: ['normal'] }).catch(() => undefined);
}

/** Brings a tab and its window to the front. */
export async function showTab(tabId: number): Promise<void> {
  const tab = await chrome.tabs.update(tabId, { active: true });
  if (tab) await chrome.windows.update(tab.windowId, { focused: true });
}
