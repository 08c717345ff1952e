import { GenkanError, LIMITS } from '@genkan/core';
import type { createActMethods } from './act/index.js';
import { createCoverMethods } from './covers.js';
import { keepStyles } from './dom.js';
import type { Engine } from './engine.js';
import { createFrameMethods, declaredOrigin } from './frames.js';
import { PreciseControls } from './precise.js';
import type { Rgba } from './read/colors.js';
import { Markdown } from './read/markdown.js';
import { Names } from './read/names.js';
import { Snapshot } from './read/snapshot.js';
import type { createRunMethods } from './runs.js';
import { select } from './selectors.js';

/**
 * A page as large as a long article is rehearsed whole, in about a tenth of a second. Of a larger one only the top is,
 * since Chrome would collect the garbage in the middle of the real snapshot.
 */
const REHEARSAL = { wholeElements: 15_000, wholeNodes: 40_000, topNodes: 4000 };

const USUAL_CONTROLS = 'a[href],button,input:not([type=hidden]),select,textarea';

export interface ReadParams {
  format: 'snapshot' | 'markdown';
  ref?: string | undefined;
  controlsOnly?: boolean | undefined;
  /** The token given to `listenForPrecise`. */
  precise?: string | undefined;
  /** For a frame, the colour that its parent paints behind it. */
  behind?: Rgba | undefined;
}

/** One document as text. Each of its frames is a line `[frame @ref]`. */
export interface Reading {
  text: string;
  frames: { ref: string; origin: string | null | undefined; behind: Rgba }[];
}

export function createReadMethods(engine: Engine) {
  const preciseControls = new PreciseControls();
  let hasReserved = false;

  /** The worker leases the refs for a first snapshot while it is being written. A failure is met again at its end. */
  function reserveAhead(): void {
    if (!hasReserved) engine.reserve(document.querySelectorAll(USUAL_CONTROLS).length).catch(() => {});
    hasReserved = true;
  }

  return {
    ...createFrameMethods(engine),
    ...createCoverMethods(engine),

    listenForPrecise: ({ token }: { token: string }): void => preciseControls.listen(token),

    /** Succeeds if this is still the document that the call names. */
    check: (): null => null,

    /** Whether another page led here, by a link, a form or a script. */
    wasReferred: (): boolean => document.referrer !== '',

    async read({ format, ref, controlsOnly, precise: token, behind }: ReadParams): Promise<Reading> {
      if (document.contentType === 'application/pdf') {
        throw new GenkanError(
          'EXECUTION_FAILED',
          "This tab shows a PDF, and extensions cannot read Chrome's viewer.",
          'Look for a web page with the same content, or use user_ask.',
        );
      }
      engine.working();
      const precise = token === undefined ? undefined : preciseControls.take(token);
      const target = ref === undefined ? undefined : engine.element(ref);
      if (format === 'snapshot' && !target) reserveAhead();
      const names = new Names(engine.secrets);
      engine.secrets.collect(names.labels);
      const walk = format === 'markdown' ? new Markdown(names) : new Snapshot(names, { controlsOnly, target, precise });
      const lines = await engine.finish(walk.of([target ?? document.documentElement], behind));
      const frames = walk.frames.map(({ element, behind }) => ({
        ref: engine.refOf(element),
        origin: declaredOrigin(element),
        behind,
      }));
      return { text: lines.join('\n').trimEnd(), frames };
    },

    /** Has Chrome compile, bind and lay out all that a snapshot uses. What it reads is thrown away. */
    rehearse(): void {
      engine.working();
      reserveAhead();
      const walk = new Snapshot(new Names(engine.secrets));
      const isWhole = document.getElementsByTagName('*').length <= REHEARSAL.wholeElements;
      if (isWhole) keepStyles(document.querySelectorAll('*'));
      walk.nodesLeft = isWhole ? REHEARSAL.wholeNodes : REHEARSAL.topNodes;
      walk.of([document.documentElement]).lines(() => '');
    },

    /** The matches of a selector: how many, the first one's ref, and a line for each of the first few. */
    select({ selector }: { selector: string }): { count: number; ref: string | undefined; lines: string[] } {
      const found = select(selector, engine.secrets);
      const lines = found
        .slice(0, LIMITS.ambiguousMatches)
        .map((element) => `${engine.describe(element)} @${engine.refOf(element)}`);
      return { count: found.length, ref: found[0] && engine.refOf(found[0]), lines };
    },

    /** The first match of a selector that is rendered, as a line. */
    shownMatch({ selector }: { selector: string }): string | null {
      const shown = select(selector, engine.secrets).find((element) =>
        element.checkVisibility({ visibilityProperty: true }),
      );
      return shown ? engine.line(shown) : null;
    },

    /** Answers when the document next changes. */
    changed: (_params: object, signal: AbortSignal): Promise<null> =>
      new Promise((resolve) => {
        const done = (): void => {
          observer.disconnect();
          resolve(null);
        };
        const observer = new MutationObserver(done);
        observer.observe(document, { subtree: true, childList: true, characterData: true, attributes: true });
        signal.addEventListener('abort', done);
      }),
  };
}

/** Everything that the worker can ask of an engine. */
export type EngineMethods = ReturnType<typeof createReadMethods> &
  ReturnType<typeof createActMethods> &
  ReturnType<typeof createRunMethods>;
