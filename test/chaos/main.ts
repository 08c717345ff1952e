import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { z } from 'zod';
import { Judge } from './judge.js';
import { runChaos } from './run.js';

const text = { type: 'string' } as const;
const { values } = parseArgs({
  options: { seed: text, calls: text, faults: text, minutes: text, verbose: { type: 'boolean' } },
});
const count = z.coerce.number().int().min(0);
const { minutes, ...plan } = z
  .object({
    seed: count.default(randomInt(1e9)),
    calls: count.default(100_000),
    faults: count.default(500),
    minutes: z.coerce.number().positive().optional(),
  })
  .parse(values);

const early = new AbortController();
if (minutes) setTimeout(() => early.abort(), minutes * 60_000).unref();
const say = (line: string): void => console.log(`${(performance.now() / 1000).toFixed(1).padStart(7)} s  ${line}`);

const judge = new Judge((violation) => say(`VIOLATION ${violation}`));
const { report } = judge;

// The report is written however this process ends, unless by SIGKILL. A second Ctrl+C ends it without the last checks.
function stopOrQuit(): void {
  if (early.signal.aborted) {
    judge.fail('The run was ended before its last checks.');
    process.exit();
  }
  early.abort();
}
process.on('SIGINT', stopOrQuit).on('SIGTERM', stopOrQuit);
process.on('uncaughtExceptionMonitor', (error) => judge.fail(`The harness crashed: ${error.stack}`));
process.on('exit', () => {
  const minutes = Number((performance.now() / 60_000).toFixed(1));
  say(JSON.stringify({ seed: plan.seed, minutes, endedEarly: early.signal.aborted, ...report }, null, 2));
  process.exitCode = report.violations.length > 0 ? 1 : 0;
});

say(`seed ${plan.seed}`);
await runChaos(
  {
    ...plan,
    signal: early.signal,
    onFault: (name) => say(`fault ${report.faults}, after ${report.calls} calls: ${name}`),
    onCall({ client, tool, outcome, began, ended }, reply) {
      if (values.verbose && outcome !== 'ok') say(`  ${client} ${tool} (${Math.round(ended - began)} ms) ${reply}`);
    },
  },
  judge,
);
process.exit();
