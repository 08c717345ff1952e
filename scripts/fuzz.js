// Runs every property test again and again, with more cases and a fresh seed each round, under caps on memory and time.
import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';

const HEAP_MB = 512;
const TEST_MS = 180_000;
const ROUND_MS = 15 * 60_000;

const { values, positionals } = parseArgs({
  options: {
    minutes: { type: 'string', default: '10' },
    scale: { type: 'string', default: '20' },
    seed: { type: 'string' },
  },
  allowPositionals: true,
});
for (const [name, value] of Object.entries(values)) {
  if (!(Number(value) >= 0)) throw new Error(`--${name} takes a number, not ${JSON.stringify(value)}.`);
}

const files = ['test', ...readdirSync('packages').map((name) => join('packages', name, 'src'))]
  .flatMap((folder) => readdirSync(folder, { recursive: true }).map((name) => join(folder, name)))
  .filter((path) => path.endsWith('.test.ts') && readFileSync(path, 'utf8').includes('support/runs.js'))
  .filter((path) => positionals.length === 0 || positionals.some((part) => path.includes(part)));
if (files.length === 0) throw new Error(`No property test's path holds ${positionals.join(' or ')}.`);

const folder = mkdtempSync(join(tmpdir(), 'genkan-fuzz-'));
const tally = join(folder, 'tally');
writeFileSync(tally, '');
const failed = [];
let rounds = 0;
do {
  const seed = values.seed ?? String(randomInt(2 ** 31));
  console.log(`Round ${++rounds}: seed ${seed}, ${values.scale} times the usual cases, ${files.length} files`);
  const { status } = spawnSync(
    process.execPath,
    ['node_modules/vitest/vitest.mjs', 'run', '--reporter=dot', `--testTimeout=${TEST_MS}`, ...files],
    {
      stdio: 'inherit',
      // A test's own timeout cannot interrupt a parser that never returns.
      timeout: ROUND_MS,
      env: {
        ...process.env,
        NODE_OPTIONS: `--max-old-space-size=${HEAP_MB}`,
        FUZZ_SEED: seed,
        FUZZ_SCALE: values.scale,
        FUZZ_TALLY: tally,
      },
    },
  );
  if (status !== 0) failed.push(seed);
} while (!values.seed && performance.now() < values.minutes * 60_000);

const counts = readFileSync(tally, 'utf8').split('\n').filter(Boolean);
rmSync(folder, { recursive: true });
const cases = counts.reduce((sum, count) => sum + Number(count), 0);
const seconds = Math.round(performance.now() / 1000);
console.log(`${rounds} rounds in ${seconds} s: ${counts.length} properties held over ${cases} cases.`);
for (const seed of failed)
  console.log(`Failed. Repeat it with: npm run fuzz -- --scale ${values.scale} --seed ${seed}`);
process.exitCode = failed.length > 0 ? 1 : 0;
