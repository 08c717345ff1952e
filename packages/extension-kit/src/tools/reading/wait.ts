import { browserTool, GenkanError, LIMITS } from '@genkan/core';
import { debuggerService, ifRefused } from '../../debugger/debugger.js';
import { descendantsOf, type Frame, pagesService, topFrame } from '../../frames/index.js';
import { unlessGone } from '../../frames/tree.js';
import type { Caller } from '../../frames/watchdog.js';
import { implement } from '../../gate/tool.js';
import { pageLine, showPage } from '../../tabs/describe.js';
import { tabsService } from '../../tabs/tabs.js';
import { type TabWatch, watchTab } from '../../tabs/watch.js';
import { TAB_NEEDS } from '../needs.js';
import { maskedSnapshot } from './document.js';
import { search, shows } from './search.js';

/** A style, a frame or a shadow root can change with no mutation of the top document, so it is also looked at this often. */
const LOOK_AGAIN_MS = 200;

interface Condition {
  text?: string | undefined;
  selector?: string | undefined;
  gone?: boolean | undefined;
}

async function selectorLine(top: Frame, selector: string): Promise<string | undefined> {
  const line = await top.call('shownMatch', { selector });
  if (line) return line;
  const frames = await descendantsOf(top);
  const lines = await Promise.all(frames.map((frame) => frame.call('shownMatch', { selector }).catch(unlessGone)));
  return lines.find(Boolean) ?? undefined;
}

async function textLine(top: Frame, text: string): Promise<string | undefined> {
  const snapshot = await maskedSnapshot(top);
  return shows(snapshot, text) ? (search(snapshot, text)[0]?.line ?? 'The text is there.') : undefined;
}

/** The reply, if the condition holds now. */
async function check(top: Frame, { text, selector, gone }: Condition): Promise<string | undefined> {
  const lines = await Promise.all([
    ...(text ? [textLine(top, text)] : []),
    ...(selector ? [selectorLine(top, selector)] : []),
  ]);
  if (gone) return lines.some(Boolean) ? undefined : 'Gone.';
  return lines.every(Boolean) ? lines.join('\n') : undefined;
}

/** The tab's document now, which after a navigation must be approved again. Nobody is asked for it. */
async function reopen({ kit, session, tab: { id }, signal }: Caller, watch: TabWatch): Promise<Frame> {
  await watch.readable(signal);
  if (watch.blocked) throw watch.blocked;
  const tab = await kit.use(tabsService).resolve(session, id);
  if (kit.levelOf(tab.origin)) return topFrame(await kit.use(pagesService).open(tab, signal, session));
  throw new GenkanError(
    'SITE_NOT_ALLOWED',
    `Tab ${id} went to ${tab.origin ?? 'a page with no web origin'}, which is not approved.`,
    'Repeat the call to ask the person.',
  );
}

async function waitInPage(
  first: Frame,
  watch: TabWatch,
  condition: Condition,
  endsAt: number,
): Promise<string | undefined> {
  const { signal } = first.caller;
  const pause = (ms: number, isOver = (): boolean => false) =>
    watch.until(isOver, signal, Math.min(ms, endsAt - performance.now()));
  let top = first;
  for (let isLast = false; !isLast;) {
    const startedAt = performance.now();
    isLast = startedAt >= endsAt;
    const turn = new AbortController();
    try {
      if (!top.link.isOpen) top = await reopen(first.caller, watch);
      // The watch for a change starts before the look, so that none falls between the two.
      const changed = top.call('changed', {}, turn.signal).catch(() => null);
      const reply = await check(top, condition);
      if (reply !== undefined) return reply;
      // A page that never rests keeps at least half of its thread.
      await pause(performance.now() - startedAt);
      await Promise.race([changed, pause(LOOK_AGAIN_MS)]);
    } catch (error) {
      unlessGone(error);
      await pause(LOOK_AGAIN_MS / 10);
    } finally {
      turn.abort();
    }
  }
  return undefined;
}

/** Chrome runs a background tab's timers once a second, unless the debugger has it believe that it has the focus. */
async function atFullSpeed<T>({ kit, session, tab, signal }: Caller, wait: () => Promise<T>): Promise<T> {
  if (!kit.policy().cdpMode) return wait();
  return kit.use(debuggerService).use(session, tab, wait, signal).catch(ifRefused(wait));
}

/** An agent that clicks and then waits for the navigation is often too late for it. That one is the one it means. */
async function hasJustArrived(top: Frame): Promise<boolean> {
  return top.caller.tab.owned && top.link.uses === 1 && Boolean(await top.call('wasReferred', {}).catch(unlessGone));
}

export const pageWaitFor = implement(
  browserTool('page_wait_for'),
  async ({ kit, tab, page, signal, input: { nav, timeoutMs = LIMITS.waitMs, ...condition } }) => {
    const endsAt = performance.now() + timeoutMs;
    const timedOut = (what: string): GenkanError =>
      new GenkanError(
        'TIMEOUT',
        `${what} after ${timeoutMs} ms.`,
        `Take a snapshot to see the page as it is, or wait longer.${kit.policy().cdpMode ? '' : ' Without cdpMode, a background tab runs its timers slowly.'}`,
      );
    const watch = watchTab(kit, tab);
    try {
      const lines: string[] = [];
      if (nav && (await hasJustArrived(topFrame(page)))) {
        lines.push(`Already at ${pageLine(showPage(kit, await chrome.tabs.get(tab.id)))}`);
      } else if (nav) {
        const hasMoved = await watch.until(() => watch.progress.outcome !== undefined, signal, timeoutMs);
        if (!hasMoved) throw timedOut('There is no new navigation');
        lines.push(...(await watch.lines(signal)));
        if (watch.blocked) throw watch.blocked;
      }
      if (condition.text || condition.selector) {
        const reply = await atFullSpeed(topFrame(page).caller, () =>
          waitInPage(topFrame(page), watch, condition, endsAt),
        );
        if (reply === undefined) throw timedOut(condition.gone ? 'It is still there' : 'It has not appeared');
        lines.push(...(nav ? [] : await watch.lines(signal)), reply);
      }
      return { text: lines.join('\n') || 'The navigation was cancelled.' };
    } finally {
      watch.stop();
    }
  },
  TAB_NEEDS,
);
