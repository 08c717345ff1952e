import { GenkanError, LIMITS } from '@genkan/core';
import { staleRef } from '../page/protocol.js';
import { type Frame, topFrame } from './frame.js';
import type { Page } from './pages.js';
import { descendantsOf, unlessGone } from './tree.js';

export interface Target {
  ref?: string | undefined;
  selector?: string | undefined;
}

/** An element: its document, and its ref there. */
export interface Located {
  frame: Frame;
  ref: string;
}

async function locateRef(top: Frame, ref: string): Promise<Located> {
  const frame = top.link.holds(ref) ? top : (await descendantsOf(top)).find(({ link }) => link.holds(ref));
  if (!frame) throw staleRef(ref);
  return { frame, ref };
}

async function locateSelector(top: Frame, selector: string): Promise<Located> {
  const search = async (frame: Frame) => ({ frame, ...(await frame.call('select', { selector })) });
  const inTop = await search(top);
  const frames = inTop.count > 0 ? [] : await descendantsOf(top);
  const inFrames = await Promise.all(frames.map((frame) => search(frame).catch(unlessGone)));
  const found = [inTop, ...inFrames].flatMap((result) => (result?.count ? [result] : []));
  const count = found.reduce((sum, result) => sum + result.count, 0);
  const [first] = found;
  const quoted = JSON.stringify(selector.length > 200 ? 'that selector' : selector);
  if (!first?.ref) {
    throw new GenkanError('NOT_ACTIONABLE', `Nothing matches ${quoted}.`, 'Use page_find or page_snapshot for a ref.');
  }
  if (count === 1) return { frame: first.frame, ref: first.ref };
  const lines = found.flatMap((result) => result.lines).slice(0, LIMITS.ambiguousMatches);
  throw new GenkanError(
    'INVALID_ARGUMENT',
    `${count} elements match ${quoted}: ${lines.join(', ')}${count > lines.length ? ', and more' : ''}.`,
    'Use one of their refs.',
  );
}

/**
 * Finds the approved document that holds a target. A selector is tried in the top document, then its shadow roots, then
 * its frames. A ref of the top document costs no round trip, and is checked by the call that uses it.
 */
export function locate(page: Page, { ref, selector = '' }: Target): Promise<Located> {
  return ref === undefined ? locateSelector(topFrame(page), selector) : locateRef(topFrame(page), ref);
}
