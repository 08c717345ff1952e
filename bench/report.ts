import { GENKAN } from './genkan.js';
import { PEERS } from './peers.js';
import { type Measure, median, type Results } from './results.js';

/** Genkan against the best peer in one row. */
export interface Comparison {
  label: string;
  goal: number | undefined;
  peer: string;
  /** The best peer's figure over Genkan's, for each back end that ran. */
  ratios: Record<string, number>;
}

export function compare({ label, unit, goal, nodeOnly, samples }: Measure): Comparison | undefined {
  const medians = Object.keys(samples).map((id) => ({ id, value: median(samples[id]) as number }));
  const [best] = medians
    .filter(({ id }) => id in PEERS && !(nodeOnly && PEERS[id]?.native))
    .sort((a, b) => a.value - b.value);
  const ours = medians.filter(({ id }) => id in GENKAN);
  if (!best || ours.length === 0) return undefined;
  const ratios = Object.fromEntries(ours.map(({ id, value }) => [id, best.value / value]));
  return { label: `${label}, ${unit}`, goal, peer: best.id, ratios };
}

/** Rounded down, so that a near miss never reads as the goal. */
export const formatRatio = (ratio: number): string => `${(Math.floor(ratio * 10) / 10).toFixed(1)}×`;

function formatFigure(value: number | undefined): string {
  if (value === undefined) return '';
  return value.toLocaleString(
    'en',
    value < 100 ? { maximumSignificantDigits: value < 10 ? 2 : 3 } : { maximumFractionDigits: 0 },
  );
}

function table(head: string[], rows: string[][]): string[] {
  if (rows.length === 0) return [];
  return [head, head.map((_, column) => (column ? '--:' : '---')), ...rows]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .concat('');
}

/** The medians: first the rows that have peers, then Genkan's own, then whatever failed. */
export function toMarkdown({ measures, failures }: Results, ids: string[]): string {
  const ours = ids.filter((id) => id in GENKAN);
  const figures = ({ label, unit, samples }: Measure, columns: string[]): string[] => [
    `${label}, ${unit}`,
    ...columns.map((id) => formatFigure(median(samples[id]))),
  ];
  const hasPeers = ({ samples }: Measure): boolean => Object.keys(samples).some((id) => id in PEERS);
  const compared = measures.filter(hasPeers).map((measure) => {
    const { goal, ratios = {} } = compare(measure) ?? {};
    const found = ours.flatMap((id) => ratios[id] ?? []);
    const verdict = goal
      ? `${goal}× ${found.length === ours.length && Math.min(...found) >= goal ? 'met' : '**missed**'}`
      : '';
    return [...figures(measure, ids), found.map(formatRatio).join(' / '), verdict];
  });
  const alone = measures.filter((measure) => !hasPeers(measure)).map((measure) => figures(measure, ours));
  return [
    ...table(['Median', ...ids, 'Best peer ÷ Genkan', 'Goal'], compared),
    ...table(['Median', ...ours], alone),
    ...failures.map(({ contender, row, message }) => `- ${contender} failed in ${row}: ${JSON.stringify(message)}`),
  ].join('\n');
}
