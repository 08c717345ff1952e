import { readFile } from 'node:fs/promises';
import { timed } from '../contender.js';
import { ordersPage } from '../pages.js';
import { countTokens } from '../results.js';
import { type Bench, type Row, verify } from './row.js';

interface Subject {
  label: string;
  rounds: number;
  /** The goal for its time. */
  goal: number;
  /** The page's path, and texts that its snapshot must hold in this order. */
  page(seed: string): { path: string; texts: string[] };
}

function firstMissing(snapshot: string, texts: string[]): string | undefined {
  let at = 0;
  return texts.find((text) => {
    at = snapshot.indexOf(text, at);
    return at++ < 0;
  });
}

/** The first whole snapshot after a load. */
async function snapshots({ site, results, interleave }: Bench, { label, rounds, goal, page }: Subject): Promise<void> {
  const time = results.measure(label, 'ms', { goal });
  const tokens = results.measure(label, 'tokens', { goal: 2 });
  await interleave(rounds, async (contender, { seed, isWarmUp, isFirst }) => {
    const { path, texts } = page(seed);
    await timed(contender, contender.dialect.navigate(site.url(path)));
    const { ms, text } = await timed(contender, contender.dialect.snapshot());
    // A large page that stays open would take processor time from the next contender.
    await timed(contender, contender.dialect.navigate(site.url('/blank')));
    const missing = firstMissing(text, texts);
    verify(missing === undefined, `the snapshot holds ${JSON.stringify(missing)}`);
    if (!isWarmUp) time(contender.id, ms);
    if (isFirst) tokens(contender.id, countTokens(text));
  });
}

const orders =
  (elements: number, rounds: number): Row =>
  (bench) =>
    snapshots(bench, {
      label: `Snapshot of ${elements.toLocaleString('en')} elements`,
      rounds,
      goal: 4,
      page: (seed) => ({ path: `/orders?seed=${seed}&elements=${elements}`, texts: ordersPage(seed, elements).texts }),
    });

export const snapshot5k = orders(5000, 9);
export const snapshot50k = orders(50_000, 3);

export const article: Row = async (bench) => {
  const html = await readFile(bench.article.file, 'utf8');
  // The first words of each paragraph, where they are plain enough to be spelt alike in every format.
  const texts = [...html.matchAll(/<p>((?:[A-Za-z]+ ){3}[a-z]+)/g)].map(([, words]) => words as string);
  verify(texts.length > 0, 'the article has paragraphs');
  const page: Subject['page'] = (seed) => ({ path: `${bench.article.path}?${seed}`, texts });
  await snapshots(bench, { label: 'Snapshot of a long real article', rounds: 7, goal: 3, page });
};
