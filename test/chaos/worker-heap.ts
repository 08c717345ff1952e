import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { Sandbox } from 'genkan/testing';
import type { AttachedScreen } from '../../packages/cli/src/testing/screen.js';

/** A listener is a function, and a call that never ends holds a promise and a controller. */
const KINDS = ['Function', 'Promise', 'AbortController', 'Object'];

/** A call leaves a few timers of up to a second, which hold objects until they fire. */
const TIMERS_MS = 1100;

/** Attaches to the extension's worker, and gives a way to count the objects in it once it is at rest. */
export async function watchWorkerHeap(box: Sandbox): Promise<() => Promise<Record<string, number>>> {
  const screen = (await box.openScreen('popup.html')) as AttachedScreen;
  const { devtools } = screen;
  // A running worker is not always among the targets, but this event names it.
  const targetId = await new Promise((resolve, reject) => {
    devtools.on(
      'ServiceWorker.workerVersionUpdated',
      ({ versions }) => versions[0]?.targetId && resolve(versions[0].targetId),
    );
    screen.send('ServiceWorker.enable').catch(reject);
  });
  await screen.close();
  const { sessionId } = await devtools.send('Target.attachToTarget', { targetId, flatten: true });
  const send = (method: string, params: object) => devtools.send(method, params, sessionId);

  async function count(kind: string): Promise<number> {
    const objectGroup = 'count';
    const prototype = await send('Runtime.evaluate', { expression: `${kind}.prototype`, objectGroup });
    const { objects } = await send('Runtime.queryObjects', {
      prototypeObjectId: prototype.result.objectId,
      objectGroup,
    });
    await send('Runtime.releaseObjectGroup', { objectGroup });
    return Number(/\d+/.exec(objects.description)?.[0]);
  }

  async function countAll(): Promise<Record<string, number>> {
    const counts: Record<string, number> = {};
    for (const kind of KINDS) counts[kind] = await count(kind);
    return counts;
  }

  return async () => {
    for (let before = await countAll(); ;) {
      await sleep(TIMERS_MS);
      const now = await countAll();
      if (isDeepStrictEqual(now, before)) return now;
      before = now;
    }
  };
}
