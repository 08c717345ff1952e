import type { Policy, ToolDefinition } from '@genkan/core';
import type { SiteLevel } from '../kit.js';
import type { Effect } from './tool.js';

/** What stands between a call and its running. */
export type Gate = 'free' | 'confirm' | 'presence' | 'refuse';

export interface Situation {
  tool: string;
  effect: Effect;
  /** `undefined` where no approved site is acted on: a tool of the browser, or a tab on some other page. */
  level: SiteLevel | undefined;
  /** Whether the tab is one that the person opened. */
  personsTab: boolean;
  policy: Policy;
}

const RANK: Record<Effect, number> = { read: 0, navigate: 0, act: 1, commit: 2, close: 2, paste: 3, critical: 4 };

/** The effect that a call is gated by: what inspecting it found, but never less than its definition allows. */
export function effectOf(
  { risk, leastRisk = risk }: Pick<ToolDefinition, 'risk' | 'leastRisk'>,
  found: Effect | undefined,
): Effect {
  if (found === undefined) return risk;
  return RANK[found] >= RANK[leastRisk] ? found : leastRisk;
}

/** The whole rule for what the person is asked. */
export function decide({ tool, effect, level, personsTab, policy }: Situation): Gate {
  if (effect === 'read' || (effect === 'navigate' && !personsTab)) return 'free';
  if (level === 'read') return 'refuse';
  if (effect === 'critical' && (tool !== 'page_eval' || policy.confirmPageEval))
    return policy.presenceConfirm ? 'presence' : 'confirm';
  if (personsTab || effect === 'paste') return 'confirm';
  if (effect === 'commit') return level !== 'act' && policy.confirmHighRiskClick ? 'confirm' : 'free';
  if (effect === 'close') return level !== 'act' && policy.confirmTabClose ? 'confirm' : 'free';
  return 'free';
}
