import { GenkanError, type Refusal, webOrigin } from '@genkan/core';

/** The name of the port that an engine opens to the worker. */
export const ENGINE_PORT = 'genkan-engine';

/** The refs from `from` up to, but without, `to`. */
export type Lease = [from: number, to: number];

export type ToEngine =
  | { type: 'call'; id: number; sentAt: number; origin: string; nonce: string; method: string; params: unknown }
  | { type: 'abort'; id: number }
  | { type: 'lease'; lease: Lease }
  | { type: 'ping' };

export type FromEngine =
  /** The document can be read. `leases` are the ones it holds from earlier connections. */
  | { type: 'ready'; nonce: string; leases: Lease[] }
  | { type: 'result'; id: number; value: unknown }
  | { type: 'refusal'; id: number; error: Refusal }
  | { type: 'need'; count: number }
  | { type: 'secret'; value: string }
  /** The engine itself is about to occupy the page's thread, so silence until its next message is no dialog. */
  | { type: 'working' }
  /** The print dialog holds the page's thread until it is closed, in a background tab too. */
  | { type: 'printing'; isPrinting: boolean }
  | { type: 'pong' };

/** A rectangle in CSS pixels. */
export interface Box {
  x: number;
  y: number;
  width: number;
  height: number;
}

/** The origin that gates a document. `about:blank` and `srcdoc` inherit theirs; `data:` and `blob:` have none. */
export function gatedOrigin(url: string | undefined, inherited: string | undefined): string | undefined {
  return url?.startsWith('about:') ? webOrigin(inherited) : webOrigin(url);
}

/** The document that a call was meant for is no longer in its frame. */
export class PageGone extends GenkanError {
  constructor() {
    super('STALE_REF', 'The page changed or closed during the call.', 'Take a new snapshot to see where the tab is.');
  }
}

export const staleRef = (ref: string): GenkanError =>
  new GenkanError('STALE_REF', `@${ref} is no longer on this page.`, 'Take a new snapshot and use a ref from it.');
