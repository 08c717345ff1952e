/** Accepts each sequence number at most once, in fixed memory. One that is `size` or more behind the highest is refused. */
export class ReplayWindow {
  readonly #size: number;
  #highest = 0;
  /** Bit `n` says that `highest - n` has been seen. */
  #seen = 1n;

  constructor(size: number) {
    this.#size = size;
  }

  accept(seq: number): boolean {
    if (!Number.isSafeInteger(seq) || seq < 1) return false;
    if (seq > this.#highest) {
      const gap = Math.min(seq - this.#highest, this.#size);
      this.#seen = BigInt.asUintN(this.#size, this.#seen << BigInt(gap));
      this.#highest = seq;
    }
    const age = this.#highest - seq;
    if (age >= this.#size || (this.#seen >> BigInt(age)) & 1n) return false;
    this.#seen |= 1n << BigInt(age);
    return true;
  }
}
