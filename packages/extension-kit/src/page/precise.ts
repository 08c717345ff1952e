import { LIMITS } from '@genkan/core';
import { allRoots } from './dom.js';

/** A control in Chrome's accessibility tree. */
export interface PreciseControl {
  role: string;
  name: string;
}

/**
 * Learns which element each of Chrome's controls is. The debugger reaches nodes only from a world of its own, so it
 * fires an event at each. The event's type is a secret of this call, so the page can neither hear nor forge one.
 */
export class PreciseControls {
  readonly #calls = new Map<string, { controls: Map<Element, PreciseControl>; listening: AbortController }>();

  listen(token: string): void {
    const call = { controls: new Map<Element, PreciseControl>(), listening: new AbortController() };
    this.#calls.set(token, call);
    // A call that fails never collects them.
    setTimeout(() => this.take(token), LIMITS.callMs);
    const note = (event: Event): void => {
      call.controls.set(event.target as Element, JSON.parse((event as CustomEvent<string>).detail));
    };
    for (const root of allRoots()) root.addEventListener(token, note, { capture: true, signal: call.listening.signal });
  }

  take(token: string): ReadonlyMap<Element, PreciseControl> | undefined {
    const call = this.#calls.get(token);
    this.#calls.delete(token);
    call?.listening.abort();
    return call?.controls;
  }
}
