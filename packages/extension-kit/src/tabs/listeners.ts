/** Listeners, each of which hears of one tab. */
export interface TabListeners<Event> {
  /** @returns a function that removes the listener. */
  add(tabId: number, listener: (event: Event) => void): () => void;
  emit(tabId: number, event: Event): void;
}

/** Adding a listener to one of Chrome's events writes to the profile, so calls subscribe here instead. */
export function tabListeners<Event>(): TabListeners<Event> {
  const byTab = new Map<number, Set<(event: Event) => void>>();
  return {
    add(tabId, listener) {
      const listeners = byTab.get(tabId) ?? new Set();
      byTab.set(tabId, listeners.add(listener));
      return () => {
        if (listeners.delete(listener) && listeners.size === 0) byTab.delete(tabId);
      };
    },
    emit(tabId, event) {
      for (const listener of [...(byTab.get(tabId) ?? [])]) listener(event);
    },
  };
}
