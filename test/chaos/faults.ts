import { readFileSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Anchor } from '@genkan/node';
import { anchorId } from '@genkan/node/admin';
import type { Sandbox } from 'genkan/testing';
import type { Agent } from './agent.js';
import { debuggedTabs, expectNone } from './leaks.js';
import { commandOf, kill, membersOf } from './processes.js';
import type { Random } from './random.js';
import { until, type World } from './world.js';

export interface Occasion {
  world: World;
  random: Random;
  /** Runs while a lasting fault is in force. It may be a crash. */
  meanwhile(): Promise<void>;
}

type Fault = (occasion: Occasion) => Promise<unknown>;

/** Strikes an agent's tab. If that agent is between two tabs, or Chrome declines, it tries the next agent's. */
function onAgentTab({ world, random }: Occasion, method: 'remove' | 'discard'): Promise<void> {
  let turn = random.below(world.agents.length);
  return until(`a tab to ${method}`, async () => {
    const url = world.url(world.agents[turn++ % world.agents.length].tabName);
    for (const box of world.boxes) {
      const tab = (await box.evaluate(() => chrome.tabs.query({}))).find((tab) => tab.url === url);
      if (tab) return box.evaluate(`chrome.tabs.${method}(${tab.id}).then(() => true)`);
    }
  });
}

async function findHost(box: Sandbox): Promise<number> {
  let pid: number | undefined;
  await until('a host', () => {
    pid = membersOf(box.pid).find((member) => commandOf(member).includes('genkan.js\0host'));
    return pid;
  });
  return pid as number;
}

async function replaceBroker(agent: Agent): Promise<void> {
  const { client } = agent;
  agent.killBroker();
  await until('a broker to be started again', () => agent.client !== client);
}

/** Faults that are over at once, and from which Genkan must come back by itself. */
export const CRASHES = {
  broker: ({ world, random }) => replaceBroker(random.pick(world.agents)),
  host: async ({ world, random }) => kill(await findHost(world.losingHost(random.pick(world.boxes)))),
  worker: ({ world, random }) => world.losingHost(random.pick(world.boxes)).stopWorker(),
  tab: (occasion) => onAgentTab(occasion, 'remove'),
  discard: (occasion) => onAgentTab(occasion, 'discard'),
  async renderer({ world, random }) {
    const renderers = membersOf(random.pick(world.boxes).pid)
      .map((pid) => ({ pid, command: commandOf(pid) }))
      .filter(({ command }) => command.includes('--type=renderer') && !command.includes('--extension-process'))
      .map(({ pid, command }) => ({ pid, order: Number(/--renderer-client-id=(\d+)/.exec(command)?.[1]) }));
    // The oldest ones hold the sandbox's own pages, and the newest is a spare.
    const newest = renderers.sort((a, b) => a.order - b.order).slice(3);
    if (newest.length > 0) kill(random.pick(newest).pid);
  },
  async browser({ world, random }) {
    const box = world.losingHost(random.pick(world.boxes));
    kill(box.pid);
    await box.restartBrowser();
    await world.welcome(box);
  },
} satisfies Record<string, Fault>;

/** Notes that these agents may not be served from now on, and waits until each has tried. */
async function hold({ world, meanwhile }: Occasion, only?: Agent): Promise<void> {
  const stop = { client: only?.name, from: performance.now(), to: Number.POSITIVE_INFINITY };
  world.judge.stops.push(stop);
  await meanwhile();
  const since = performance.now();
  const agents = only ? [only] : world.agents;
  await until('every stopped agent to try', () =>
    agents.every(({ latest }) => Math.max(latest.refused, latest.served) > since),
  );
  if (!only) await expectNone(world, 'debuggers after a stop', () => debuggedTabs(world));
  stop.to = performance.now();
}

async function release(world: World): Promise<void> {
  await world.boxes[0].grant({ type: 'kill_release' });
  await world.accept();
}

/** Faults that last until the person mends them. */
export const OUTAGES = {
  async kill(occasion) {
    await occasion.world.trust.restrict({ type: 'kill' });
    await hold(occasion);
    await release(occasion.world);
  },
  async stopButton(occasion) {
    const { world, random } = occasion;
    await random.pick(world.boxes).request('stop', {});
    await until('Stop to reach the record', () => world.trust.read().killed);
    await hold(occasion);
    await release(world);
  },
  async revoke(occasion) {
    const { world, random } = occasion;
    const agent = random.pick(world.agents);
    await world.trust.restrict({ type: 'client_revoke', id: anchorId(world.anchors.get(agent) as Anchor) });
    // A broker that starts afresh does not know that it was revoked, and asks to be paired.
    const afresh = { ...occasion, meanwhile: () => replaceBroker(agent) };
    await hold(random.pick([occasion, occasion, afresh]), agent);
    await world.pair(agent);
    await world.accept();
  },
  async damage(occasion) {
    const { world, random } = occasion;
    const path = join(world.trust.home, 'trust.json');
    const intact = readFileSync(path);
    writeFileSync(`${path}.backup`, intact, { mode: 0o600 });
    writeFileSync(
      path,
      random.pick([intact.subarray(0, random.below(intact.length - 2)), '', '{}', Buffer.alloc(999)]),
    );
    await hold(occasion);
    renameSync(`${path}.backup`, path);
    await world.accept();
  },
  /** Also gives the two back ends of input about half of the run each. */
  async cdpMode({ world, meanwhile }) {
    const cdpMode = !world.trust.read().policy.cdpMode;
    if (cdpMode) await world.boxes[0].grant({ type: 'policy_set', patch: { cdpMode } });
    else await world.trust.restrict({ type: 'policy_restrict', patch: { cdpMode } });
    await meanwhile();
    if (cdpMode) await world.accept();
    else await expectNone(world, 'debuggers without cdpMode', () => debuggedTabs(world));
  },
  async fullDisk(occasion) {
    const { world, random, meanwhile } = occasion;
    const killed = random.below(2) === 0;
    world.disk?.fill();
    await sleep(200);
    if (killed) await world.trust.restrict({ type: 'kill' });
    await (killed ? hold(occasion) : meanwhile());
    world.disk?.free();
    if (killed) await release(world);
  },
} satisfies Record<string, Fault>;
