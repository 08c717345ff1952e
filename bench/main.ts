import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { Command, InvalidArgumentError } from 'commander';
import { findChromium } from 'genkan/testing';
import { toSvg } from './chart.js';
import type { Contender } from './contender.js';
import { GENKAN, startGenkan } from './genkan.js';
import { serveSite } from './pages.js';
import { PEERS, startPeer } from './peers.js';
import { compare, isOutrun, toMarkdown } from './report.js';
import { Results } from './results.js';
import { actions, flow } from './rows/acting.js';
import { clients } from './rows/clients.js';
import { commands } from './rows/commands.js';
import { admission, kill, revoke, script } from './rows/costs.js';
import { article, snapshot5k, snapshot50k } from './rows/reading.js';
import { idle, memory } from './rows/resources.js';
import { type Bench, clock, type Round, type Row } from './rows/row.js';
import { startup } from './rows/startup.js';
import { tools } from './rows/tools.js';

const MAIN_ROWS = { flow, actions, snapshot5k, snapshot50k, article, startup, memory, script, admission, kill, revoke };
const ROWS: Record<string, Row> = { ...MAIN_ROWS, idle, tools, clients, commands };
const IDS = [...Object.keys(GENKAN), ...Object.keys(PEERS)];

const someOf = (names: string[]) => (list: string) => {
  const chosen = list.split(',').map((name) => name.trim());
  if (chosen.every((name) => names.includes(name))) return chosen;
  throw new InvalidArgumentError(`Choose from ${names.join(', ')}.`);
};

const options = new Command('npm run bench --')
  .option('--rows <list>', `some of ${Object.keys(ROWS).join(', ')}`, someOf(Object.keys(ROWS)), Object.keys(MAIN_ROWS))
  .option('--only <list>', 'the contenders', someOf(IDS), IDS)
  .option('--quick', 'a tenth of the rounds, to see that it runs')
  .option('--front', 'bring Genkan’s tab to the front, where the peers keep theirs')
  .option('--seed <text>', 'for the generated pages', encodeURIComponent, randomBytes(3).toString('hex'))
  .option('--docs <folder>', 'a folder of real pages', '/usr/share/doc/python3/html')
  .option('--article <path>', 'the long page in it', 'library/datetime.html')
  .option('--out <folder>', 'where results.json, results.md and chart.svg go', 'bench/out')
  .parse()
  .opts<
    { rows: string[]; only: string[]; quick?: true; front?: true } & Record<'seed' | 'docs' | 'article' | 'out', string>
  >();

const times = (count: number): number => (options.quick ? Math.ceil(count / 10) : count);
const results = new Results();
const contenders: Contender[] = [];
const site = await serveSite(options.docs);

function benchFor(row: string): Bench {
  const attempt = ({ id }: Contender, work: () => Promise<void>): Promise<boolean> =>
    work().then(
      () => true,
      (error: Error) => {
        results.failures.push({ contender: id, row, message: error.message });
        console.error(`${id} failed in ${row}: ${JSON.stringify(error.message)}`);
        return false;
      },
    );
  return {
    site,
    results,
    times,
    contenders,
    inFront: options.front ?? false,
    article: { file: join(options.docs, options.article), path: `/docs/${options.article}` },
    async interleave(rounds, timings, turn) {
      const failed = new Set<Contender>();
      const leastSamples = Math.max(1, Math.min(3, Math.floor(rounds / 3)));
      for (let round = 0; round <= times(rounds); round++) {
        const first = round % contenders.length;
        for (const contender of [...contenders.slice(first), ...contenders.slice(0, first)]) {
          const open = timings.filter(({ measure }) => !isOutrun(measure, contender.id, leastSamples));
          if (failed.has(contender) || open.length === 0) continue;
          const facts: Round = {
            seed: `${options.seed}-${round}`,
            isWarmUp: round === 0,
            isFirst: round === 1,
            needs: (recorder) => open.includes(recorder),
          };
          if (!(await attempt(contender, () => turn(contender, facts)))) failed.add(contender);
        }
      }
    },
    async eachGenkan(work, how) {
      const runs = contenders.flatMap(({ box, ...rest }) =>
        box ? () => attempt(rest, () => work({ ...rest, box })) : [],
      );
      if (how === 'together') await Promise.all(runs.map((run) => run()));
      else for (const run of runs) await run();
    },
  };
}

const machine = {
  date: new Date().toISOString(),
  processor: `${cpus().length} × ${cpus()[0]?.model}`,
  loadBefore: loadavg()[0],
  node: process.version,
  chromium: execFileSync(findChromium() ?? 'chromium', ['--version'], { encoding: 'utf8', stdio: 'pipe' }).trim(),
  peers: Object.fromEntries(Object.values(PEERS).map((peer) => [peer.package, peer.version])),
};

try {
  for (const id of options.only) {
    const peer = PEERS[id];
    contenders.push(await (peer ? startPeer(id, peer) : startGenkan(id, site.origin, options.front ?? false)));
  }
  for (const row of options.rows) {
    const ms = await clock(() => ROWS[row]?.(benchFor(row)));
    console.error(`Measured ${row} in ${Math.round(ms / 1000)} s`);
  }
} finally {
  await Promise.all([site, ...contenders].map((open) => open.close()));
}

const markdown = toMarkdown(results, options.only);
const comparisons = results.measures.flatMap((measure) => compare(measure) ?? []);
await mkdir(options.out, { recursive: true });
await writeFile(
  join(options.out, 'results.json'),
  JSON.stringify({ machine, options, comparisons, ...results }, null, 2),
);
await writeFile(join(options.out, 'results.md'), markdown);
await writeFile(join(options.out, 'chart.svg'), toSvg(comparisons));
console.log(`${markdown}\n${machine.processor}, Node ${machine.node}, ${machine.chromium}. Written to ${options.out}.`);
if (results.failures.length > 0) process.exitCode = 1;
