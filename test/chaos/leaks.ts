import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '@genkan/core';
import type { Sandbox } from 'genkan/testing';
import { commandOf, descriptorsOf, groupOf, membersOf } from './processes.js';
import { until, type World } from './world.js';

/** A session whose host died keeps its tabs for a while. */
const SETTLE_MS = LIMITS.sessionResumeMs + 15_000;

/** A process's sockets, and any file of the home that it has opened more than once. */
function heldBy(pid: number, home: string): unknown[] {
  const descriptors = descriptorsOf(pid);
  const files = descriptors.filter((target) => target.startsWith(home));
  return [
    descriptors.filter((target) => target.startsWith('socket:')).length,
    ...files.filter((file, index) => files.indexOf(file) !== index),
  ];
}

/** What is held open, by each broker and host, and in the home. It is the same whenever all are connected. */
export function census(world: World): string {
  const { home } = world.trust;
  // The folder of pairing codes is made on first use.
  const run = readdirSync(join(home, 'run'), { recursive: true, encoding: 'utf8' }).filter(
    (name) => name !== 'pairing',
  );
  return JSON.stringify({
    brokers: world.agents.map(({ client }) => heldBy(client.pid, home)),
    hosts: world.boxes.map((box) => heldBy(world.hostOf(box) ?? 0, home)),
    hostProcesses: membersOf(...world.groups).filter((pid) => commandOf(pid).includes('genkan.js')).length,
    runFiles: run.map((name) => name.replace(/[\da-f]{8,}|\d+/g, '*')).sort(),
  });
}

/** Gives the thing time to go, and tells the judge if it stays. */
export async function expectNone<Item>(
  { judge }: Pick<World, 'judge'>,
  what: string,
  find: () => Item[] | Promise<Item[]>,
  ms = SETTLE_MS,
): Promise<Item[]> {
  let found: Item[] | undefined;
  const isClear = async (): Promise<boolean> => {
    found = await find();
    return found.length === 0;
  };
  await until(what, isClear, ms).catch((error) => judge.fail(`Leaked ${what}: ${JSON.stringify(found ?? `${error}`)}`));
  return found ?? [];
}

const inBrowsers = async (world: World, look: (box: Sandbox) => Promise<unknown[]>): Promise<unknown[]> =>
  (await Promise.all(world.boxes.map(look))).flat();

export const debuggedTabs = (world: World): Promise<unknown[]> =>
  inBrowsers(world, async (box) => {
    const targets = await box.evaluate(() => chrome.debugger.getTargets());
    return targets.filter(({ attached, url }) => attached && url.startsWith('http'));
  });

/** Checks that all is as it was at the start. A later fault could end a process, and hide its leak with it. */
export async function takeStock(world: World, known: string[]): Promise<void> {
  const [atStart] = known;
  const leaks = await expectNone(world, `since ${atStart}`, () =>
    [census(world)].filter((now) => !known.includes(now)),
  );
  // One leak is reported once.
  known.push(...leaks);
  for (const box of world.boxes) {
    const host = world.hostOf(box);
    if (world.hosts.has(box) && world.hosts.get(box) !== host) world.judge.fail('A host ended by itself.');
    world.hosts.set(box, host);
  }
}

/** Closes the clients and then the browsers, and looks for what stays behind at each step. */
export async function windDown(world: World): Promise<void> {
  await Promise.all(world.agents.map(({ client }) => client.close()));
  await expectNone(world, 'brokers', () => world.agents.map(({ client }) => client.pid).filter(groupOf));
  await expectNone(world, 'sessions', () => inBrowsers(world, async (box) => (await box.view()).sessions));
  await expectNone(world, 'debuggers', () => debuggedTabs(world));
  await expectNone(world, 'navigation rules', () =>
    inBrowsers(world, (box) => box.evaluate(() => chrome.declarativeNetRequest.getSessionRules())),
  );
  await world.close();
  await expectNone(world, 'browser processes and hosts', () => membersOf(...world.groups));
}
