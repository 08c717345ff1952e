import { setTimeout as sleep } from 'node:timers/promises';

const PATIENCE_MS = 30_000;
const POLL_MS = 20;

/** What is left of a type once its falsy values are taken out. */
export type Truthy<T> = Exclude<T, false | 0 | '' | null | undefined>;

/** Asks again until the answer is truthy. `what` completes "Gave up waiting for". */
export async function until<T>(
  what: string | (() => string),
  probe: () => T | Promise<T>,
  ms = PATIENCE_MS,
): Promise<Truthy<T>> {
  const deadline = performance.now() + ms;
  do {
    const value = await probe();
    if (value) return value as Truthy<T>;
    await sleep(POLL_MS);
  } while (performance.now() < deadline);
  throw new Error(`Gave up waiting for ${typeof what === 'string' ? what : what()}.`);
}
