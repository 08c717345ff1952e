import { getEncoding } from 'js-tiktoken';

export type Unit = 'ms' | 'tokens' | 'MB';

/** One row of the table. Lower is better in every one. */
export interface Measure {
  label: string;
  unit: Unit;
  /** How many times lower than the best peer's figure Genkan's must be. */
  goal?: number;
  /** Compares with the peers that are Node programs only. */
  nodeOnly?: boolean;
  samples: Record<string, number[]>;
}

const encoding = getEncoding('o200k_base');

export const countTokens = (text: string): number => encoding.encode(text, 'all').length;

export function median(samples: readonly number[] = []): number | undefined {
  const sorted = samples.toSorted((a, b) => a - b);
  const [low, high] = [sorted[(sorted.length - 1) >> 1], sorted[sorted.length >> 1]];
  return low === undefined || high === undefined ? undefined : (low + high) / 2;
}

/** Everything measured so far. */
export class Results {
  readonly measures: Measure[] = [];
  /** What went wrong, by contender. A failed round adds no sample. */
  readonly failures: { contender: string; row: string; message: string }[] = [];

  /** Starts a row, and gives the function that adds a sample to it. */
  measure(
    label: string,
    unit: Unit,
    options: Pick<Measure, 'goal' | 'nodeOnly'> = {},
  ): (id: string, value: number) => void {
    const samples: Measure['samples'] = {};
    this.measures.push({ label, unit, ...options, samples });
    return (id, value) => {
      samples[id] = [...(samples[id] ?? []), value];
    };
  }
}
