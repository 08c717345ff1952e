import { isDeepStrictEqual } from 'node:util';
import { GenkanError, LIMITS } from '@genkan/core';

const MINT = Symbol('mint');

/** Evidence that the person approved one change to one home. It can be spent once, and soon. */
export interface Proof {
  /** How the person proved it: `tty`, `confirm_window` or `webauthn:<fingerprint>`. */
  readonly auth: string;
}

/** A copy that later edits cannot reach, in which an omitted field and an `undefined` one are the same. */
export function snapshot<T>(value: T): T {
  return JSON.parse(JSON.stringify(value));
}

class Witness implements Proof {
  readonly auth: string;
  readonly #expires = Date.now() + LIMITS.proofMs;
  #subject: unknown;

  // A proof's holder can reach this constructor, but not the symbol.
  constructor(mint: symbol, subject: unknown, auth: string) {
    if (mint !== MINT) throw new TypeError('A proof comes from a presence verifier or from confirmOnTerminal.');
    this.#subject = snapshot(subject);
    this.auth = auth;
    Object.freeze(this);
  }

  static spend(proof: unknown, subject: unknown): boolean {
    if (typeof proof !== 'object' || proof === null || !(#subject in proof)) return false;
    const approved = proof.#subject;
    proof.#subject = undefined;
    return Date.now() < proof.#expires && isDeepStrictEqual(approved, snapshot(subject));
  }
}
Object.freeze(Witness);

/** For the presence module only: the package does not export it. */
export function mintProof(home: string, change: object, auth: string): Proof {
  return new Witness(MINT, { home, change }, auth);
}

/** Uses a proof up, and gives its authorisation path. */
export function spendProof(home: string, change: object, proof: Proof): string {
  if (Witness.spend(proof, { home, change })) return proof.auth;
  throw new GenkanError(
    'USER_DENIED',
    'The proof is used, expired, or not for this change.',
    'Ask the person again, through a presence verifier or confirmOnTerminal.',
  );
}
