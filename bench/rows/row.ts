import type { Site } from '../../test/support/index.js';
import type { Contender } from '../contender.js';
import type { Recorder, Results } from '../results.js';

export interface Round {
  /** The same for every contender in a round, and new in the next. */
  seed: string;
  /** A first round warms everything up, and must record nothing. */
  isWarmUp: boolean;
  /** The first round that counts. */
  isFirst: boolean;
  /** Whether a measure still needs samples of this contender. */
  needs(recorder: Recorder): boolean;
}

export interface Bench {
  site: Site;
  results: Results;
  /** The real page: its file, and its path on the site. */
  article: { file: string; path: string };
  contenders: readonly Contender[];
  /** Whether Genkan's tabs are brought to the front. */
  inFront: boolean;
  /**
   * Gives every contender a turn in each round, starting one further along each time. A contender drops out when it
   * fails, and a peer when it is far behind the best peer in every one of `timings`.
   */
  interleave(
    rounds: number,
    timings: Recorder[],
    turn: (contender: Contender, round: Round) => Promise<void>,
  ): Promise<void>;
  /** Runs once for each of Genkan's back ends: in turn, or `together` for work that is not timed. */
  eachGenkan(work: (genkan: Required<Contender>) => Promise<void>, how?: 'together'): Promise<void>;
  /** Scales a count down for a quick run. */
  times(count: number): number;
}

export type Row = (bench: Bench) => Promise<void>;

export function verify(holds: unknown, what: string): asserts holds {
  if (!holds) throw new Error(`Not verified: ${what}`);
}

/** How long some work takes, in milliseconds. */
export async function clock(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}
