/**
 * The generic cell rate algorithm. Each call books one frame that arrived at `now`, and returns how many milliseconds it
 * must wait. No frame is ever refused.
 */
export function createPacer(burst: number, perSecond: number): (now: number) => number {
  const interval = 1000 / perSecond;
  let due = Number.NEGATIVE_INFINITY;
  return (now) => {
    due = Math.max(due, now) + interval;
    return Math.max(0, due - burst * interval - now);
  };
}
