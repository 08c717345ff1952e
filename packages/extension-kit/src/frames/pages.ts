import type { Kit } from '../kit.js';
import type { Tab } from '../tabs/tabs.js';

/** One document of a tab. Every call checks, in the page, that it is still that document. */
export interface Page {
  readonly origin: string;
  /** Names this document and no other, a restored or reloaded one included. */
  readonly nonce: string;
  /**
   * Runs a function in the document's isolated world. It is sent as source text, so it can use only its argument, which
   * like its result must be JSON. `helpers.element` finds the element of a ref.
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
   * @throws if the document's live origin is not `tab.origin`.
   */
  open(tab: Tab, signal: AbortSignal): Promise<Page>;
}

export declare function pagesService(kit: Kit): Pages;
