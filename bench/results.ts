import { getEncoding } from 'js-tiktoken';

export type Unit = 'ms' | 'tokens' | 'MB' | 'times';

/** One row of the table. Lower is better in every one. */
export interface Measure {
  label: string;
  unit: Unit;
  /** How many times lower than the best peer's figure Genkan's must be. */
  goal?: number;
  /** What Genkan's figure must stay under. */
  limit?: number;
  /** Compares with the peers that are Node programs only. */
  nodeOnly?: boolean;
  samples: Record<string, number[]>;
}

/** Adds a sample to its measure. */
export type Recorder = ((id: string, value: number) => void) & { measure: Measure };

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
  measure(label: string, unit: Unit, options: Pick<Measure, 'goal' | 'limit' | 'nodeOnly'> = {}): Recorder {
    const measure: Measure = { label, unit, ...options, samples: {} };
    this.measures.push(measure);
    const record = (id: string, value: number): void => {
      measure.samples[id] = [...(measure.samples[id] ?? []), value];
    };
    return Object.assign(record, { measure });
  }
}
