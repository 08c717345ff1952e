import { LIMITS, maskText } from '@genkan/core';
import { type Frame, PageGone } from '../../frames/index.js';
import type { ToolContext } from '../../gate/tool.js';
import type { Outcome } from '../../page/act/actions.js';
import { tabEventsService } from '../../tabs/events.js';
import { type TabWatch, watchTab } from '../../tabs/watch.js';
import { partOf } from '../reading/budget.js';

const TICK_MS = 15;
/** Chrome reports what the page has begun within a few milliseconds, unless it never got that far. */
const REPORT_MS = 1000;
/** A request that began later than this after the action is taken for the page's own business. */
const CAUSED_MS = 50;

type Context = Pick<ToolContext, 'kit' | 'tab' | 'signal'>;

type Settled = Outcome | 'unreached';

function unlessPageGone(error: unknown): null {
  if (error instanceof PageGone) return null;
  throw error;
}

/** Follows a tab through one action, and writes the reply. Always `stop` it. */
export class Settling {
  readonly #context: Context;
  readonly #watch: TabWatch;
  readonly #removers: (() => void)[];
  readonly #startedAt = Date.now();
  #hasSideEffect = false;

  constructor(context: Context) {
    const events = context.kit.use(tabEventsService);
    const note = (): void => {
      this.#hasSideEffect = true;
    };
    this.#context = context;
    // These come before the watch's own listeners, so that its waits see what they note.
    this.#removers = [events.on(context.tab.id, ({ type }) => type === 'popup' && note()), events.onDownload(note)];
    this.#watch = watchTab(context.kit, context.tab);
  }

  /**
   * Waits for a document to settle after a step. There is no outcome if it has gone meanwhile. `acted` resolves once the
   * step's input has been handled, with whether any of it was trusted.
   */
  async settle(frame: Frame, acted = Promise.resolve(true)): Promise<Settled | undefined> {
    let deadline = Number.POSITIVE_INFINITY;
    const left = (): number => deadline - performance.now();
    const tick = (): void => {
      // If a tick fails, so does the call that is being waited for.
      frame.link.call('tick', { isSent: Number.isFinite(deadline), isLate: left() <= 0 }).answer.catch(() => {});
    };
    const unneeded = new AbortController();
    const ask = (): Promise<Settled | null> =>
      frame.call('settle', {}, AbortSignal.any([this.#context.signal, unneeded.signal])).catch(unlessPageGone);
    const clock = setInterval(tick, TICK_MS);
    try {
      const asked = ask();
      let isAnswered = false;
      // A step's own refusal says more than whatever then becomes of the wait.
      asked.then(
        () => {
          isAnswered = true;
        },
        () => {},
      );
      const wasTrusted = await acted;
      deadline = performance.now() + LIMITS.settleMs;
      if (wasTrusted && !isAnswered) tick();
      let outcome = await asked;
      // The probe misses scripts that load on demand, and a `fetch` that the page took hold of earlier.
      if (outcome && outcome !== 'unreached' && !outcome.expects && left() > 0 && this.#isLoading()) {
        await this.#watch.until(() => !this.#isLoading(), this.#context.signal, left());
        outcome = await ask();
      }
      return outcome ?? undefined;
    } finally {
      clearInterval(clock);
      unneeded.abort();
    }
  }

  /**
   * Whether a document went with its tab, or crashed or was discarded. Chrome acknowledges input even then, so that proves
   * nothing. A document that made way for another is taken to have done so because of the action.
   */
  async hasVanished(frame: Frame): Promise<boolean> {
    if (frame.link.isOpen) return false;
    const watch = this.#watch;
    if (frame.frameId === 0 && !(await watch.until(() => watch.navigated, this.#context.signal, REPORT_MS)))
      return true;
    return watch.progress.outcome?.type === 'closed';
  }

  /** The reply: how the action ended, where the tab went, and what changed. `frame` is the document acted on. */
  async reply(headline: string, frame: Frame | undefined, outcome: Outcome | undefined): Promise<string> {
    const { kit, signal } = this.#context;
    const watch = this.#watch;
    const isGone = frame?.link.isOpen === false;
    const expects = outcome?.expects ?? (isGone && frame.frameId === 0 ? 'navigation' : undefined);
    const isReported = (): boolean =>
      watch.navigated || this.#hasSideEffect || (expects === 'move' && watch.progress.outcome !== undefined);
    const wasReported = !expects || (await watch.until(isReported, signal, REPORT_MS));
    const lines = [headline, ...(await watch.lines(signal))];
    if (watch.progress.replaced) return lines.join('\n');

    if (isGone && frame.frameId !== 0) lines.push('The frame has loaded another page; take a snapshot.');
    if (!wasReported && expects === 'tab')
      lines.push('No tab opened: Chrome allows a popup only for real input (cdpMode).');
    const isAborted = watch.progress.outcome?.type === 'aborted' && lines.length === 1;
    if (isAborted || (!wasReported && expects === 'download')) {
      lines.push('No page or download came of it. Chrome may be asking the person whether to allow more downloads.');
    }
    const { part, next } = partOf(maskText(outcome?.lines.join('\n') ?? '', kit.secrets()), 0, LIMITS.changeTokens);
    if (part) lines.push(part);
    if (next !== undefined) lines.push('More changed; take a snapshot.');
    return lines.join('\n');
  }

  stop(): void {
    this.#watch.stop();
    for (const remove of this.#removers) remove();
  }

  #isLoading(): boolean {
    return this.#watch.requests.some(
      ({ type, startedAt, endedAt }) =>
        (type === 'script' || type === 'xmlhttprequest') &&
        endedAt === undefined &&
        startedAt >= this.#startedAt &&
        startedAt - this.#startedAt < CAUSED_MS,
    );
  }
}
