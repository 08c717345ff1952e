import { GenkanError } from '@genkan/core';
import type { EngineMethods } from '../page/methods.js';
import { PageGone } from '../page/protocol.js';
import { enginesService } from './engines.js';
import type { Link } from './link.js';
import type { Page } from './pages.js';
import { type Caller, watched } from './watchdog.js';

type Method = keyof EngineMethods & string;
type ParamsOf<M extends Method> = Parameters<EngineMethods[M]> extends [] ? object : Parameters<EngineMethods[M]>[0];
type ResultOf<M extends Method> = Awaited<ReturnType<EngineMethods[M]>>;

/** One approved document, top or framed, for the length of one tool call. */
export class Frame implements Page {
  readonly caller: Caller;
  readonly link: Link;
  readonly origin: string;
  readonly nonce: string;
  readonly tabId: number;
  readonly frameId: number;
  readonly documentId: string;

  constructor(caller: Caller, link: Link) {
    this.caller = caller;
    this.link = link;
    this.nonce = link.nonce;
    this.origin = link.address.origin;
    this.tabId = link.address.tabId;
    this.frameId = link.address.frameId;
    this.documentId = link.address.documentId;
  }

  /**
   * Calls a method of this document's engine. A `signal` replaces the tool call's own.
   * @throws `PageGone` if the document goes, `DIALOG_OPEN` if a dialog is in the way, or the method's own refusal.
   */
  async call<M extends Method>(method: M, params: ParamsOf<M>, signal?: AbortSignal): Promise<ResultOf<M>> {
    let call: ReturnType<Link['call']> | undefined;
    const start = (): Promise<unknown> => {
      call = this.link.call(method, params);
      return call.answer;
    };
    try {
      const caller = signal ? { ...this.caller, signal } : this.caller;
      return (await watched(caller, start, this.link)) as ResultOf<M>;
    } finally {
      call?.abandon();
    }
  }

  async run<Arg, Result>(
    fn: (arg: Arg, helpers: { element(ref: string): Element }) => Result,
    arg: Arg,
  ): Promise<Awaited<Result>> {
    // Chrome runs a script in the frame's current document if the one named is in the back/forward cache. So the
    // document is checked just before, and a result counts only while its link is open.
    const count = await this.call('beforeRun', {});
    const target = { tabId: this.tabId, documentIds: [this.documentId] };
    const func = fn as (arg: unknown, helpers: unknown) => unknown;
    const start = () =>
      chrome.scripting.executeScript({ target, func, args: [arg ?? null, this.nonce], injectImmediately: true });
    const [injection] = await watched(this.caller, start, this.link);
    if (!this.link.isOpen || injection?.documentId !== this.documentId) throw new PageGone();
    if (injection.result === null || injection.result === undefined) await this.call('afterEmptyRun', { count });
    return injection.result as Awaited<Result>;
  }
}

/** The frame behind a tool's `page`. */
export function topFrame(page: Page): Frame {
  if (page instanceof Frame) return page;
  throw new GenkanError('EXECUTION_FAILED', 'This tool has no page.', "Define it with scope 'page'.");
}

/** A frame's document once it can be read, with the engine injected if need be. None if it is unapproved or goes. */
export async function connectFrame(caller: Caller, frameId: number): Promise<Frame | undefined> {
  const engines = caller.kit.use(enginesService);
  const known = engines.get(caller.tab.id, frameId);
  if (known?.nonce) return new Frame(caller, known);
  const startedAt = performance.now();
  const connect = () => engines.connect(caller.tab.id, frameId);
  const link = await watched(caller, connect, { silence: () => performance.now() - startedAt });
  if (!link) return undefined;
  await watched(caller, () => link.settled, link);
  return link.isOpen ? new Frame(caller, link) : undefined;
}
