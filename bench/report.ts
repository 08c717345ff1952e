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

/** A peer this many times slower than the best will not become the best with more samples. */
const OUTRUN = 1.5;

const titleOf = ({ label, unit }: Measure): string => `${label}, ${unit}`;

const mediansOf = ({ samples }: Measure, among: object): { id: string; value: number }[] =>
  Object.keys(samples).flatMap((id) => (id in among ? { id, value: median(samples[id]) as number } : []));

const bestPeer = (measure: Measure): { id: string; value: number } | undefined =>
  mediansOf(measure, PEERS)
    .filter(({ id }) => !(measure.nodeOnly && PEERS[id]?.native))
    .sort((a, b) => a.value - b.value)[0];

/** Whether a peer, with at least so many samples, is far enough behind the best that it needs no more. */
export function isOutrun(measure: Measure, id: string, leastSamples: number): boolean {
  const samples = measure.samples[id] ?? [];
  if (!(id in PEERS) || samples.length < leastSamples) return false;
  return (median(samples) as number) > OUTRUN * (bestPeer(measure)?.value ?? Number.POSITIVE_INFINITY);
}

export function compare(measure: Measure): Comparison | undefined {
  const [best, ours] = [bestPeer(measure), mediansOf(measure, GENKAN)];
  if (!best || ours.length === 0) return undefined;
  const ratios = Object.fromEntries(ours.map(({ id, value }) => [id, best.value / value]));
  return { label: titleOf(measure), goal: measure.goal, peer: best.id, ratios };
}

/** Whether every back end in `ours` reached the goal. One with no figure did not. A ratio needs a peer to be judged. */
function isMet(measure: Measure, ours: string[]): boolean | undefined {
  const { goal, limit, samples } = measure;
  const best = bestPeer(measure);
  const figures = ours.map((id) => median(samples[id]) ?? Number.NaN);
  if (ours.length === 0) return undefined;
  if (limit !== undefined) return figures.every((figure) => figure < limit);
  return goal && best ? figures.every((figure) => best.value / figure >= goal) : undefined;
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

function summary(measures: Measure[], ours: string[]): string[] {
  const goals = measures.filter(({ goal, limit }) => (goal ?? limit) !== undefined);
  const whose = (met: boolean | undefined): Measure[] => goals.filter((measure) => isMet(measure, ours) === met);
  const list = (heading: string, some: Measure[]): string[] =>
    some.length > 0 ? [`${heading}: ${some.map(titleOf).join('; ')}.`] : [];
  if (goals.length === 0) return [];
  return [
    `Goals met: ${whose(true).length} of ${goals.length}.`,
    ...list('Missed', whose(false)),
    ...list('Not compared in this run', whose(undefined)),
    '',
  ];
}

/** The medians: first the rows that have peers, then Genkan's own, then the goals and whatever failed. */
export function toMarkdown({ measures, failures }: Results, ids: string[]): string {
  const ours = ids.filter((id) => id in GENKAN);
  const figures = (measure: Measure, columns: string[]): string[] => [
    titleOf(measure),
    ...columns.map((id) => formatFigure(median(measure.samples[id]))),
  ];
  function verdict(measure: Measure): string {
    const met = isMet(measure, ours);
    if (met === undefined) return '';
    return `${measure.limit === undefined ? `${measure.goal}×` : `under ${measure.limit}`} ${met ? 'met' : '**missed**'}`;
  }
  const hasPeers = (measure: Measure): boolean => mediansOf(measure, PEERS).length > 0;
  const compared = measures.filter(hasPeers).map((measure) => {
    const ratios = ours.flatMap((id) => compare(measure)?.ratios[id] ?? []);
    return [...figures(measure, ids), ratios.map(formatRatio).join(' / '), verdict(measure)];
  });
  const alone = measures
    .filter((measure) => !hasPeers(measure))
    .map((measure) => [...figures(measure, ours), verdict(measure)]);
  return [
    ...table(['Median', ...ids, 'Best peer ÷ Genkan', 'Goal'], compared),
    ...table(['Median', ...ours, 'Goal'], alone),
    ...summary(measures, ours),
    ...failures.map(({ contender, row, message }) => `- ${contender} failed in ${row}: ${JSON.stringify(message)}`),
  ].join('\n');
}
