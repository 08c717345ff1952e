import type { Site } from '../../test/support/index.js';
import type { Contender } from '../contender.js';
import type { Results } from '../results.js';

export interface Round {
  /** The same for every contender in a round, and new in the next. */
  seed: string;
  /** A first round warms everything up, and must record nothing. */
  isWarmUp: boolean;
  /** The first round that counts. */
  isFirst: boolean;
}

export interface Bench {
  site: Site;
  results: Results;
  /** The real page: its file, and its path on the site. */
  article: { file: string; path: string };
  /** Gives every contender a turn in each round, starting one further along each time. */
  interleave(rounds: number, turn: (contender: Contender, round: Round) => Promise<void>): Promise<void>;
  /** Runs once for each of Genkan's back ends. */
  eachGenkan(work: (genkan: Required<Contender>) => Promise<void>): Promise<void>;
  /** Scales a count down for a quick run. */
  times(count: number): number;
}

export type Row = (bench: Bench) => Promise<void>;

export function verify(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Error(`Not verified: ${what}`);
}
