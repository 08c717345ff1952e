import { GenkanError, webOrigin } from '@genkan/core';
import type { Kit, Session } from '../kit.js';
import { PageGone } from '../page/protocol.js';
import { wakeTab } from '../tabs/focus.js';
import { moveTab } from '../tabs/navigate.js';
import type { Tab } from '../tabs/tabs.js';
import { enginesService } from './engines.js';
import { connectFrame } from './frame.js';
import type { Caller } from './watchdog.js';

/** One document of a tab. Every call checks, in the page, that it is still that document. */
export interface Page {
  readonly origin: string;
  /** Names this document and no other, a restored or reloaded one included. */
  readonly nonce: string;
  /**
   * Runs a function in the document's isolated world. It is sent as source text, so it can use only its argument, which
   * like its result must be JSON. `helpers.element` finds the element of a ref. What it throws is thrown here.
   * Chrome leaves out properties that are `null`, and gives `null` for an async function's own rejection.
   */
  run<Arg, Result>(
    fn: (arg: Arg, helpers: { element(ref: string): Element }) => Result,
    arg: Arg,
  ): Promise<Awaited<Result>>;
}

/** The engines in approved documents. */
export interface Pages {
  /**
   * The tab's top document, whose origin the caller has gated. It costs no round trip once the engine is connected.
   * A discarded tab is reloaded, a frozen one is woken, and a loading page is waited for.
   * @throws if the document's live origin is not `tab.origin`.
   */
  open(tab: Tab, signal: AbortSignal, session: Session): Promise<Page>;
}

/** A page that redirects by script can be replaced while the engine starts in it. */
const ATTEMPTS = 4;

/** Throws if the tab holds something other than a document of the origin that was gated. */
async function refuseOtherPage({ tab }: Caller): Promise<void> {
  const frame = await chrome.webNavigation.getFrame({ tabId: tab.id, frameId: 0 });
  if (frame && webOrigin(frame.url) !== tab.origin) throw new PageGone();
}

function unreadable(tab: Tab, failure: unknown): GenkanError {
  if (failure === undefined) return new PageGone();
  const { message } = GenkanError.wrap(failure);
  return message.includes('error page')
    ? new GenkanError(
        'EXECUTION_FAILED',
        `Tab ${tab.id} shows the browser's error page, because ${tab.origin} did not load.`,
        'Try page_reload, or another address.',
      )
    : new GenkanError(
        'EXECUTION_FAILED',
        `Chrome does not let the extension into tab ${tab.id} on ${tab.origin}. It may have crashed, or be protected.`,
        'Try page_reload, or user_ask.',
      );
}

export function pagesService(kit: Kit): Pages {
  kit.use(enginesService);
  return {
    async open(tab, signal, session) {
      const caller = { kit, session, tab, signal };
      if (tab.discarded) await moveTab(caller, tab, { start: () => chrome.tabs.reload(tab.id) });
      else if (tab.frozen) await wakeTab(tab.id);
      let failure: unknown;
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const frame = await connectFrame(caller, 0).catch((error: unknown) => {
          if (error instanceof GenkanError) throw error;
          // Chrome's own message can quote the address of a page that is not approved, so it is not passed on.
          failure = error;
        });
        if (frame && frame.origin === tab.origin) {
          frame.link.uses++;
          return frame;
        }
        await refuseOtherPage(caller);
      }
      throw unreadable(tab, failure);
    },
  };
}
