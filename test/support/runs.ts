import { appendFileSync } from 'node:fs';
import type { UniversalPlugin } from 'fast-check';

const { FUZZ_SCALE = 1, FUZZ_SEED, FUZZ_TALLY } = process.env;

const tally: UniversalPlugin = () => ({
  onAllRunsComplete({ failed, numRuns }) {
    if (FUZZ_TALLY && !failed) appendFileSync(FUZZ_TALLY, `${numRuns}\n`);
  },
});

/** A property test's parameters: few runs and a fixed seed, unless `npm run fuzz` asks for more. Await its `assert`. */
export function runs(numRuns: number, seed = 1) {
  return {
    numRuns: Math.ceil(numRuns * Number(FUZZ_SCALE)),
    seed: Number(FUZZ_SEED ?? seed),
    plugins: [tally],
  };
}
