/** One call, as its caller saw it. Times are on one clock. */
export interface Call {
  client: string;
  tool: string;
  /** The name of the tab that was meant. */
  tab?: string;
  /** The line that the site logs if the call acts. */
  action?: string;
  /** The name of the tab whose text came back. */
  read?: string;
  /** `ok`, the code of a refusal, `DIED` if its own broker was killed, or `HUNG`. */
  outcome: string;
  began: number;
  ended: number;
}

/** A time in which one client, or every client, had no right to be served. */
export interface Stop {
  client?: string;
  from: number;
  to: number;
}

/** Holds the calls against the site's own log, and says what should not have happened. */
export function judge(calls: readonly Call[], stops: readonly Stop[], log: readonly string[]): string[] {
  const faults: string[] = [];
  const done = new Map<string, number>();
  for (const line of log) done.set(line, (done.get(line) ?? 0) + 1);
  const asked = new Set(calls.map(({ action }) => action));
  for (const [line, times] of done) {
    if (!asked.has(line)) faults.push(`Nobody asked for this in this tab: ${line}`);
    else if (times > 1) faults.push(`Run ${times} times: ${line}`);
  }
  for (const call of calls) {
    const report = (what: string): number => faults.push(`${what}: ${JSON.stringify(call)}`);
    const [served, acted] = [call.outcome === 'ok', done.has(call.action ?? '')];
    const within = ({ client = call.client, from, to }: Stop): boolean =>
      client === call.client && from <= call.began && call.ended <= to;
    if (call.outcome === 'HUNG') report('Hung');
    if (served && call.action && !acted) report('Reported as done, but not done');
    if (call.read !== undefined && call.read !== call.tab) report('Read the wrong tab');
    if ((served || acted) && stops.some(within)) report('Served while stopped');
  }
  return faults;
}
