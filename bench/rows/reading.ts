import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Contender, timed } from '../contender.js';
import { ordersPage } from '../pages.js';
import { countTokens } from '../results.js';
import { type Bench, type Row, verify } from './row.js';

/** A page's path, and texts that its snapshot must hold in this order. */
interface Page {
  path: string;
  texts: string[];
}

interface Subject {
  label: string;
  rounds: number;
  /** The goal for its time. */
  goal: number;
  /** How long the page is given to come to rest. */
  restMs: number;
  page(seed: string): Page;
  /** A smaller page for the round that does not count. */
  warmUp?(seed: string): Page;
}

function firstMissing(snapshot: string, texts: string[]): string | undefined {
  let at = 0;
  return texts.find((text) => {
    at = snapshot.indexOf(text, at);
    return at++ < 0;
  });
}

/**
 * The first whole snapshot of a page. Servers differ in how much of a load their navigation waits for, so it is timed
 * twice: alone, once the page has come to rest, and together with the navigation, with no pause between.
 */
async function snapshots({ site, results, interleave }: Bench, subject: Subject): Promise<void> {
  const { label, rounds, goal, restMs, page, warmUp = page } = subject;
  const alone = results.measure(`Snapshot of ${label}`, 'ms', { goal });
  const tokens = results.measure(`Snapshot of ${label}`, 'tokens', { goal: 2 });
  const together = results.measure(`Load and snapshot of ${label}`, 'ms');

  async function visit(
    contender: Contender,
    { path, texts }: Page,
    pauseMs: number,
  ): Promise<{ loadMs: number; ms: number; text: string }> {
    const load = await timed(contender, contender.dialect.navigate(site.url(path)));
    if (pauseMs > 0) await sleep(pauseMs);
    const snapshot = await timed(contender, contender.dialect.snapshot());
    // A large page that stays open would take processor time from the next contender.
    await timed(contender, contender.dialect.navigate(site.url('/blank')));
    const missing = firstMissing(snapshot.text, texts);
    verify(missing === undefined, `the snapshot holds ${JSON.stringify(missing)}`);
    return { loadMs: load.ms, ...snapshot };
  }

  await interleave(rounds, [alone], async (contender, { seed, isWarmUp, isFirst }) => {
    if (isWarmUp) return void (await visit(contender, warmUp(`${seed}w`), 0));
    const { ms, text } = await visit(contender, page(`${seed}a`), restMs);
    alone(contender.id, ms);
    if (isFirst) tokens(contender.id, countTokens(text));
  });
  await interleave(Math.min(3, Math.floor(rounds / 3)), [together], async (contender, { seed, isWarmUp }) => {
    if (isWarmUp) return;
    const { loadMs, ms } = await visit(contender, page(`${seed}b`), 0);
    together(contender.id, loadMs + ms);
  });
}

const ordersOf =
  (elements: number) =>
  (seed: string): Page => ({
    path: `/orders?seed=${seed}&elements=${elements}`,
    texts: ordersPage(seed, elements).texts,
  });

const orders =
  (elements: number, rounds: number, restMs: number): Row =>
  (bench) =>
    snapshots(bench, {
      label: `${elements.toLocaleString('en')} elements`,
      rounds,
      restMs,
      goal: 4,
      page: ordersOf(elements),
      warmUp: ordersOf(5000),
    });

export const snapshot5k = orders(5000, 9, 500);
export const snapshot50k = orders(50_000, 5, 2500);

export const article: Row = async (bench) => {
  const html = await readFile(bench.article.file, 'utf8');
  // The first words of each paragraph, where they are plain enough to be spelt alike in every format.
  const texts = [...html.matchAll(/<p>((?:[A-Za-z]+ ){3}[a-z]+)/g)].map(([, words]) => words as string);
  verify(texts.length > 0, 'the article has paragraphs');
  const page: Subject['page'] = (seed) => ({ path: `${bench.article.path}?${seed}`, texts });
  await snapshots(bench, { label: 'a long real article', rounds: 11, restMs: 1000, goal: 3, page });
};
