/** What the kit remembers of a tab that a session owns. */
export interface Ownership {
  session: string;
  /** The name of the session's tab group. */
  title: string;
  /** Set once the tab is in that group. A tab in a popup window, or a pinned one, never is. */
  groupId?: number;
}

const COLOURS = ['blue', 'purple', 'green', 'orange', 'cyan', 'pink'] as const;

/**
 * Puts a tab in the group that its session has in that window, or in a new one.
 * @returns the group's id, or `undefined` if the tab cannot be grouped.
 */
export async function joinGroup(tabId: number, title: string, sessionGroups: number[]): Promise<number | undefined> {
  const { windowId, pinned } = await chrome.tabs.get(tabId);
  // Grouping would unpin it.
  if (pinned) return undefined;
  const existing = (await chrome.tabGroups.query({ windowId })).find(({ id }) => sessionGroups.includes(id));
  if (existing) return chrome.tabs.group({ tabIds: tabId, groupId: existing.id });
  const groupId = await chrome.tabs.group({ tabIds: tabId, createProperties: { windowId } });
  await chrome.tabGroups.update(groupId, { title, color: COLOURS[groupId % COLOURS.length] });
  return groupId;
}

/** Whether the tab is in the group that it was put in. */
export async function isInGroup(tabId: number, groupId: number): Promise<boolean> {
  return (await chrome.tabs.get(tabId)).groupId === groupId;
}
