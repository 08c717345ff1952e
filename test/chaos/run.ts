import { CRASHES, type Occasion, OUTAGES } from './faults.js';
import type { Call, Judge } from './judge.js';
import { census, debuggedTabs, takeStock, windDown } from './leaks.js';
import { seeded } from './random.js';
import { until, World } from './world.js';

/** Longer than all the waits of one fault together. */
const FAULT_MS = 300_000;
const FAULTS = { ...CRASHES, ...OUTAGES };
type FaultName = keyof typeof FAULTS;

export interface Plan {
  /** Fixes the faults and each agent's choices. How they interleave is up to the machine. */
  seed: number;
  calls: number;
  faults: number;
  /** Ends the run early, which is then judged as far as it went. */
  signal?: AbortSignal;
  onFault?(name: string): void;
  onCall?(call: Call, reply: string): void;
}

function recovery(world: World, after: string): Promise<void> {
  const since = performance.now();
  return until(`every agent to be served after ${after}`, () =>
    world.agents.every(({ latest }) => latest.served > since),
  );
}

/** Deals every kind of fault once, in a random order, and then again. In later rounds, crashes strike during outages. */
async function inflict(world: World, plan: Plan): Promise<void> {
  const { report } = world.judge;
  const random = seeded(`${plan.seed} faults`);
  const kinds = (Object.keys(FAULTS) as FaultName[]).filter((name) => world.disk || name !== 'fullDisk');
  const deck: FaultName[] = [];
  const isOver = (): boolean => plan.signal?.aborted === true;
  const strike = async (name: FaultName): Promise<void> => {
    world.judge.noteFault(name);
    plan.onFault?.(name);
    let hasEnded = false;
    const struck = FAULTS[name](occasion).finally(() => {
      hasEnded = true;
    });
    await Promise.race([struck, until(`the fault ${name} to end`, () => hasEnded, FAULT_MS)]);
  };
  const occasion: Occasion = {
    world,
    random,
    async meanwhile() {
      if (report.faults > kinds.length && random.below(2))
        await strike(random.pick(Object.keys(CRASHES) as FaultName[]));
    },
  };
  const callsReach = (count: number): Promise<void> =>
    until(`call ${count}`, () => isOver() || report.calls >= count, 2 ** 30);

  await recovery(world, 'the start');
  // Without this, the checks for leaked debuggers would pass even if they could see none.
  await until('a debugger to be attached', async () => (await debuggedTabs(world)).length > 0);
  const known = [census(world)];
  const recover = async (after: string): Promise<void> => {
    await recovery(world, after);
    await takeStock(world, known);
    await world.tidy();
  };
  await recover('the start');

  while (report.faults < plan.faults) {
    await callsReach((plan.calls * report.faults) / plan.faults);
    if (isOver()) break;
    if (deck.length === 0) deck.push(...kinds);
    const [name] = deck.splice(random.below(deck.length), 1);
    await strike(name);
    await recover(`fault ${report.faults} (${name})`);
  }
  await callsReach(plan.calls);
  await recover('the last call');
}

/** Lets eight agents work in two browsers while things break, and tells the judge all. It needs Linux's `/proc`. */
export async function runChaos(plan: Plan, judge: Judge): Promise<void> {
  const world = new World(judge);
  const done = new AbortController();
  let working: Promise<void>[] = [];
  const stopWork = (): Promise<unknown> => {
    done.abort();
    return Promise.allSettled(working);
  };
  try {
    await world.open(plan.seed, plan.onCall);
    working = world.agents.map((agent) => agent.work(done.signal));
    await Promise.race([...working, inflict(world, plan)]);
    await stopWork();
    await windDown(world);
  } catch (error) {
    judge.fail(`The run broke off: ${(error as Error).stack}`);
    await stopWork();
    await world.close();
  }
}
