import type { Kit } from '../kit.js';
import { createQueue } from './queue.js';

type Rule = chrome.declarativeNetRequest.Rule;

/** Session rules from this id up are the kit's. Lower ids are left to the extension that is built on it. */
const FIRST_RULE_ID = 1_000_000;

/** The rules that stop these tabs from loading a top document from any origin but the approved ones. */
export function blockRules(tabIds: number[], approved: readonly string[] | 'all'): Rule[] {
  if (approved === 'all' || tabIds.length === 0) return [];
  const rule = (type: 'block' | 'allow', urlFilter: string, index: number): Rule => ({
    id: FIRST_RULE_ID + index,
    priority: type === 'allow' ? 2 : 1,
    action: { type },
    condition: { urlFilter, tabIds, resourceTypes: ['main_frame'] },
  });
  // The slash ends the origin, so that neither a longer host name nor another port matches.
  return [rule('block', '|http', 0), ...approved.map((origin, index) => rule('allow', `|${origin}/`, index + 1))];
}

/** @returns a function that brings Chrome's rules up to date, and costs nothing when they are. */
export function createBlock(kit: Kit, guardedTabs: () => number[]): () => Promise<void> {
  const inTurn = createQueue();
  let installed: { json: string; ids: number[] } | undefined;
  const leftByLastWorker = async (): Promise<number[]> =>
    (await chrome.declarativeNetRequest.getSessionRules()).map(({ id }) => id).filter((id) => id >= FIRST_RULE_ID);

  return () =>
    inTurn(async () => {
      await kit.ready;
      const addRules = blockRules(guardedTabs(), kit.approvedOrigins());
      const json = JSON.stringify(addRules);
      if (json === installed?.json) return;
      const removeRuleIds = installed?.ids ?? (await leftByLastWorker());
      await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds, addRules });
      installed = { json, ids: addRules.map(({ id }) => id) };
    });
}
