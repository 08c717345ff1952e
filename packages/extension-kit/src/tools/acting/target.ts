import { GenkanError } from '@genkan/core';
import { type Frame, frameIn, hostOf, locate, type Target, topFrame } from '../../frames/index.js';
import type { Intent, ToolContext } from '../../gate/tool.js';
import type { Point } from '../../input/gesture.js';
import type { Action, Finding } from '../../page/act/actions.js';

/** An action, and the document that it is for. */
export interface Plan {
  frame: Frame;
  action: Action;
  /** Absent where the gate does not depend on the target, which is then checked once, as it is acted on. */
  finding?: Finding;
  /** What follows in the same document, each step once the page has settled. */
  steps?: readonly Action[];
}

type Inspected = Plan & { finding: Finding };

export const isMac = (): boolean => navigator.userAgent.includes('Macintosh');

/** A point of a frame in the top viewport. @throws `NOT_ACTIONABLE` if a document above covers it. */
export async function inTopViewport(frame: Frame, point: Point, look = false): Promise<Point> {
  const host = await hostOf(frame);
  if (!host) return point;
  return inTopViewport(host.frame, await host.frame.call('through', { ref: host.ref, point, look }), look);
}

async function inspectIn(frame: Frame, action: Action): Promise<Inspected> {
  const finding = await frame.call('inspect', { action });
  if (!finding.frame) {
    if (finding.point) await inTopViewport(frame, finding.point, true);
    return { frame, action, finding };
  }
  const child = await frameIn(frame, finding.ref);
  if (!child) {
    throw new GenkanError(
      'SITE_NOT_ALLOWED',
      'The input would go into a frame whose site is not approved.',
      'A snapshot names its origin, and tab_open there asks the person. Or give a target outside the frame.',
    );
  }
  if (action.kind === 'click') return inspectIn(child, { ...action, ref: undefined, point: finding.frame.point });
  return inspectIn(child, { ...action, ref: undefined });
}

/** Finds the document and the element that an action would land on, following a point or the focus into frames. */
export async function planAction({ page }: ToolContext, { ref, selector }: Target, action: Action): Promise<Inspected> {
  if (ref === undefined && selector === undefined) return inspectIn(topFrame(page), action);
  const found = await locate(page, { ref, selector });
  return inspectIn(found.frame, { ...action, ref: found.ref });
}

/**
 * In the session's own tab on a trusted site, nobody is asked about a click or a fill, whatever its target is. So the gate
 * is told the worst that it could be, which saves a round trip to the page. The caller rules out a paste.
 */
export function trustedIntent(
  { page, tab, levelOf }: ToolContext,
  { ref }: Target,
  action: Action,
): Intent<Plan> | undefined {
  const frame = topFrame(page);
  const isFree = tab.owned && levelOf(frame.origin) === 'act' && ref !== undefined && frame.link.holds(ref);
  return isFree ? { effect: 'commit', plan: { frame, action: { ...action, ref } } } : undefined;
}

/** What the gate is told about a plan. */
export function intentOf(plan: Inspected, more: Intent<never> = {}): Intent<Plan> {
  const { frame, finding } = plan;
  return { origin: frame.origin, target: finding.target, binding: frame.nonce + finding.binding, ...more, plan };
}
