import { CRASHES, type Occasion, OUTAGES } from './faults.js';
import { type Call, judge } from './judge.js';
import { census, findLeaks } from './leaks.js';
import { seeded } from './random.js';
import { until, World } from './world.js';

const FAULTS = { ...CRASHES, ...OUTAGES };
type FaultName = keyof typeof FAULTS;

export interface Plan {
  /** Fixes the faults and each agent's choices. How they interleave is up to the machine. */
  seed: number;
  calls: number;
  faults: number;
  /** Ends the run early, which is then judged as far as it went. */
  signal?: AbortSignal;
  onFault?(name: string, number: number, calls: number): void;
  onCall?(call: Call, reply: string): void;
}

export interface Report {
  calls: number;
  outcomes: Record<string, number>;
  /** Clicks and fills in the site's own log. */
  actions: number;
  faults: Record<string, number>;
  /** Whether a tmpfs could be mounted. Without one, no disk was filled. */
  smallDisk: boolean;
  slowestMs: number;
  violations: string[];
}

function tally(names: string[]): Record<string, number> {
  const counts: Record<string, number> = {};
  for (const name of names) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/** Deals every kind of fault once, in a random order, and then again. In later rounds, crashes strike during outages. */
async function inflict(world: World, plan: Plan, calls: Call[], dealt: string[]): Promise<void> {
  const random = seeded(`${plan.seed} faults`);
  const kinds = (Object.keys(FAULTS) as FaultName[]).filter((name) => world.disk || name !== 'fullDisk');
  const deck: FaultName[] = [];
  const isOver = (): boolean => plan.signal?.aborted === true;
  const strike = async (name: FaultName): Promise<void> => {
    dealt.push(name);
    plan.onFault?.(name, dealt.length, calls.length);
    await FAULTS[name](occasion);
  };
  const occasion: Occasion = {
    world,
    random,
    async meanwhile() {
      if (dealt.length > kinds.length && random.below(2))
        await strike(random.pick(Object.keys(CRASHES) as FaultName[]));
    },
  };
  const callsReach = (count: number): Promise<void> =>
    until(`call ${count}`, () => isOver() || calls.length >= count, 2 ** 30);

  while (dealt.length < plan.faults && !isOver()) {
    await callsReach((plan.calls * dealt.length) / plan.faults);
    if (deck.length === 0) deck.push(...kinds);
    await strike(deck.splice(random.below(deck.length), 1)[0]);
    await recovery(world, `fault ${dealt.length} (${dealt.slice(-2)})`);
    await world.tidy();
  }
  await callsReach(plan.calls);
}

function recovery(world: World, after: string): Promise<void> {
  const since = performance.now();
  return until(`every agent to be served after ${after}`, () =>
    world.agents.every(({ latest }) => latest.served > since),
  );
}

/** Lets eight agents work in two browsers while things break, and reports what happened. It needs Linux's `/proc`. */
export async function runChaos(plan: Plan): Promise<Report> {
  const world = new World();
  const calls: Call[] = [];
  const dealt: string[] = [];
  const violations: string[] = [];
  const done = new AbortController();
  try {
    await world.open(plan.seed, (call, reply) => {
      calls.push(call);
      plan.onCall?.(call, reply);
    });
    const work = Promise.all(world.agents.map((agent) => agent.work(done.signal)));
    let atStart = '';
    try {
      await recovery(world, 'the start');
      atStart = census(world);
      await Promise.race([work, inflict(world, plan, calls, dealt)]);
    } catch (error) {
      violations.push(`The run broke off: ${(error as Error).stack}`);
    }
    done.abort();
    await work;
    if (violations.length === 0) violations.push(...(await findLeaks(world, atStart)));
  } finally {
    violations.push(...(await world.close()));
  }
  return {
    calls: calls.length,
    outcomes: tally(calls.map(({ outcome }) => outcome)),
    actions: world.site.log.length,
    faults: tally(dealt),
    smallDisk: world.disk !== undefined,
    slowestMs: Math.round(calls.reduce((most, { began, ended }) => Math.max(most, ended - began), 0)),
    violations: [...violations, ...judge(calls, world.stops, world.site.log)],
  };
}
