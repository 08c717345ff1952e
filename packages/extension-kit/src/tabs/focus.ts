/** The last two of something: what is in front now, and what was before. */
type Front = [now?: number, before?: number];

/** A window that came to the front this shortly before its new tab was reported was raised for that tab. */
const RAISE_MS = 300;

/**
 * Chrome brings a page's new tab or window to the front, even when that page was in the background.
 * @returns a function that undoes this, unless the person was looking at the opener.
 */
export function createFocusKeeper(): (popupId: number, openerId: number) => Promise<void> {
  const tabsInFront = new Map<number, Front>();
  let windowInFront: Front = [];
  let windowChangedAt = 0;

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
      windowChangedAt = Date.now();
    }
  });

  return async (popupId, openerId) => {
    const { active, windowId } = await chrome.tabs.get(popupId);
    if (!active) return;
    const frontTabOf = (id: number): number | undefined => tabsInFront.get(id)?.find((tabId) => tabId !== popupId);
    const [now, before] = windowInFront;
    const personsWindow = now === windowId && Date.now() - windowChangedAt < RAISE_MS ? before : now;
    if (frontTabOf(personsWindow ?? windowId) === openerId) return;

    const tabBefore = frontTabOf(windowId);
    if (tabBefore !== undefined) await chrome.tabs.update(tabBefore, { active: true });
    if (personsWindow !== undefined && personsWindow !== windowId) {
      await chrome.windows.update(personsWindow, { focused: true });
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

/**
 * Has a tab in front for an instant. Until then a frozen one runs nothing, and one that was discarded measures 0 by 0, so
 * that its page is laid out wrongly and cannot be clicked. Chrome has no other way to end either.
 */
export async function wakeTab(tabId: number): Promise<void> {
  const { windowId, groupId } = await chrome.tabs.get(tabId);
  const [[front], collapsed] = await Promise.all([
    chrome.tabs.query({ active: true, windowId }),
    chrome.tabGroups.query({ collapsed: true, windowId }),
  ]);
  if (front?.id === undefined) return;
  // Sent together, so that the person's tab is back at once.
  await Promise.all([tabId, front.id].map((id) => chrome.tabs.update(id, { active: true })));
  if (collapsed.some(({ id }) => id === groupId)) await chrome.tabGroups.update(groupId, { collapsed: true });
}
