/** What the gates need to know of a tab. */
export type TabFacts = Pick<chrome.tabs.Tab, 'url' | 'pendingUrl' | 'discarded' | 'frozen'>;

/**
 * Looks tabs up, and remembers each answer until Chrome reports any change to that tab, which saves most calls a round
 * trip. A report can be late, but so can an answer: either way the page checks its own origin again as it acts.
 */
export function createTabLookup(): (tabId: number) => Promise<TabFacts | undefined> {
  const known = new Map<number, Promise<TabFacts | undefined>>();
  const forget = (tabId: number): void => void known.delete(tabId);
  const { onCommitted, onErrorOccurred, onHistoryStateUpdated, onReferenceFragmentUpdated } = chrome.webNavigation;
  for (const event of [onCommitted, onErrorOccurred, onHistoryStateUpdated, onReferenceFragmentUpdated]) {
    event.addListener(({ tabId }: { tabId: number }) => forget(tabId));
  }
  chrome.tabs.onUpdated.addListener(forget);
  chrome.tabs.onRemoved.addListener(forget);
  chrome.tabs.onReplaced.addListener((_added, removed) => forget(removed));

  return (tabId) => {
    // Chrome throws at once, rather than rejecting, on an id that is out of its range.
    const facts = known.get(tabId) ?? (async () => chrome.tabs.get(tabId))().catch(() => void forget(tabId));
    known.set(tabId, facts);
    return facts;
  };
}
