import { documentOf } from './members.js';
import { type Lease, staleRef } from './protocol.js';

/** One document's refs. Their numbers are leased from the worker, so no two elements in the browser share one. */
export class Refs {
  readonly leases: Lease[] = [];
  readonly #unused: Lease[] = [];
  readonly #byElement = new WeakMap<Element, number>();
  readonly #byNumber = new Map<number, WeakRef<Element>>();
  #sweepAt = 100_000;

  get spare(): number {
    return this.#unused.reduce((sum, [from, to]) => sum + to - from, 0);
  }

  add([from, to]: Lease): void {
    if (from === to) return;
    const last = this.leases.at(-1);
    if (last?.[1] === from) last[1] = to;
    else this.leases.push([from, to]);
    this.#unused.push([from, to]);
    if (this.#byNumber.size > this.#sweepAt) this.#sweep();
  }

  has(element: Element): boolean {
    return this.#byElement.has(element);
  }

  refOf(element: Element): string {
    const known = this.#byElement.get(element);
    if (known !== undefined) return String(known);
    const lease = this.#unused[0];
    if (!lease) throw new Error('No refs were reserved for this call.');
    const number = lease[0]++;
    if (lease[0] === lease[1]) this.#unused.shift();
    this.#byElement.set(element, number);
    this.#byNumber.set(number, new WeakRef(element));
    return String(number);
  }

  element(ref: string): Element {
    const element = this.#byNumber.get(Number(String(ref).replace(/^@/, '')))?.deref();
    if (!element?.isConnected || documentOf(element) !== document) throw staleRef(ref);
    return element;
  }

  #sweep(): void {
    for (const [number, weak] of this.#byNumber) if (!weak.deref()) this.#byNumber.delete(number);
    this.#sweepAt = Math.max(this.#sweepAt, this.#byNumber.size * 2);
  }
}
