import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { z } from 'zod';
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
for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => early.abort());
if (minutes) setTimeout(() => early.abort(), minutes * 60_000).unref();
const say = (line: string): void => console.log(`${(performance.now() / 1000).toFixed(1).padStart(7)} s  ${line}`);

say(`seed ${plan.seed}`);
const report = await runChaos({
  ...plan,
  signal: early.signal,
  onFault: (name, number, calls) => say(`fault ${number}, after ${calls} calls: ${name}`),
  onCall({ client, tool, outcome, began, ended }, reply) {
    if (values.verbose && outcome !== 'ok') say(`  ${client} ${tool} (${Math.round(ended - began)} ms) ${reply}`);
  },
});
say(JSON.stringify({ seed: plan.seed, endedEarly: early.signal.aborted, ...report }, null, 2));
process.exitCode = report.violations.length > 0 ? 1 : 0;
