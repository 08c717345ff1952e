import { appendFileSync } from 'node:fs';
import fc, { type RunDetails } from 'fast-check';

const { FUZZ_SCALE = 1, FUZZ_SEED, FUZZ_TALLY } = process.env;

function tally(details: RunDetails<unknown>): void {
  if (details.failed) throw new Error(fc.defaultReportMessage(details), { cause: details.errorInstance });
  appendFileSync(FUZZ_TALLY as string, `${details.numRuns}\n`);
}

/** The parameters of a property test: few runs and a fixed seed, unless `npm run fuzz` asks for more. */
export function runs(numRuns: number, seed = 1) {
  return {
    numRuns: Math.ceil(numRuns * Number(FUZZ_SCALE)),
    seed: Number(FUZZ_SEED ?? seed),
    ...(FUZZ_TALLY && { reporter: tally }),
  };
}
