import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { LIMITS } from '@genkan/core';
import { commandOf, groupOf, membersOf, socketsOf } from './processes.js';
import { until, type World } from './world.js';

/** A session whose host died keeps its tabs for a while. */
const SETTLE_MS = LIMITS.sessionResumeMs + 15_000;

/** What is held open, by each broker and host, and in the home. It is the same whenever all are connected. */
export function census(world: World): string {
  const run = readdirSync(join(world.trust.home, 'run'), { recursive: true }) as string[];
  return JSON.stringify({
    brokerSockets: world.agents.map(({ client }) => socketsOf(client.pid)),
    hostSockets: world.boxes.map((box) => socketsOf(world.hostOf(box) ?? 0)),
    hosts: membersOf(...world.groups).filter((pid) => commandOf(pid).includes('genkan.js')).length,
    runFiles: run.map((name) => name.replace(/[\da-f-]*\d[\da-f-]*/g, '*')).sort(),
  });
}

async function expectNone(what: string, find: () => unknown[] | Promise<unknown[]>): Promise<string[]> {
  let found: unknown[] = ['(could not look)'];
  const isClear = async (): Promise<boolean> => {
    found = await find();
    return found.length === 0;
  };
  return until(what, isClear, SETTLE_MS).then(
    () => [],
    () => [`Leaked ${what}: ${JSON.stringify(found)}`],
  );
}

/** Closes the clients and then the browsers, and lists what stays behind at each step. */
export async function findLeaks(world: World, atStart: string): Promise<string[]> {
  const inBrowsers = async (look: (box: World['boxes'][0]) => Promise<unknown[]>): Promise<unknown[]> =>
    (await Promise.all(world.boxes.map(look))).flat();
  const leaks = await expectNone(`since ${atStart}`, () => [census(world)].filter((now) => now !== atStart));
  await Promise.all(world.agents.map(({ client }) => client.close()));
  leaks.push(
    ...(await expectNone('brokers', () => world.agents.map(({ client }) => client.pid).filter(groupOf))),
    ...(await expectNone('sessions', () => inBrowsers(async (box) => (await box.view()).sessions))),
    ...(await expectNone('debuggers', () =>
      inBrowsers(async (box) =>
        (
          await box.evaluate(() => chrome.debugger.getTargets())
        ).filter(({ attached, url }) => attached && url.startsWith('http')),
      ),
    )),
  );
  leaks.push(...(await world.close()));
  leaks.push(...(await expectNone('browser processes and hosts', () => membersOf(...world.groups))));
  return [...leaks, ...world.stderr.filter((text) => /Warning|Error/.test(text))];
}
