/** One call, as its caller saw it. Times are on one clock. */
export interface Call {
  client: string;
  tool: string;
  /** The name of the tab that was meant. */
  tab?: string;
  /** The line that the site logs if the call acts. */
  action?: string;
  /** Whether the reply said that the action was done. */
  claimed?: boolean;
  /** The name of the tab whose text came back. */
  read?: string;
  /** `ok` or the code of a refusal; `KILLED` if a fault ended its broker, and `CRASHED` if nothing did; or `HUNG`. */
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

/** The site always answers and so does the person, so a call that ran into a deadline has hung too. */
const HUNG = /^(HUNG|TIMEOUT|APPROVAL_PENDING)$/;

function count(tally: Record<string, number>, name: string): void {
  tally[name] = (tally[name] ?? 0) + 1;
}

/** Holds the calls against what the site saw, and says at once what should not have happened. */
export class Judge {
  readonly report = {
    calls: 0,
    outcomes: {} as Record<string, number>,
    /** Clicks and fills that the site saw. */
    actions: 0,
    faults: 0,
    faultsByKind: {} as Record<string, number>,
    /** Whether a tmpfs could be mounted. Without one, no disk was filled. */
    smallDisk: false,
    slowestMs: 0,
    violations: [] as string[],
  };
  readonly stops: Stop[] = [];
  /** Each action that was asked for, with how often it ran, and its call once that has ended. */
  readonly #actions = new Map<string, { times: number; call?: Call }>();

  constructor(readonly onViolation: (violation: string) => void = () => {}) {}

  fail(violation: string): void {
    this.report.violations.push(violation);
    this.onViolation(violation);
  }

  noteFault(name: string): void {
    this.report.faults++;
    count(this.report.faultsByKind, name);
  }

  /** A call is about to ask for this action. */
  expect(action: string): void {
    this.#actions.set(action, { times: 0 });
  }

  /** The site saw this action. */
  witness(action: string): void {
    this.report.actions++;
    const asked = this.#actions.get(action);
    if (!asked) this.fail(`Nobody asked for this in this tab: ${action}`);
    else if (++asked.times > 1) this.fail(`Run ${asked.times} times: ${action}`);
    else if (asked.call && this.#wasStopped(asked.call)) this.fail(`Acted late, and while stopped: ${action}`);
  }

  /** A call has ended. */
  hear(call: Call): void {
    this.report.calls++;
    count(this.report.outcomes, call.outcome);
    this.report.slowestMs = Math.max(this.report.slowestMs, Math.round(call.ended - call.began));

    const asked = this.#actions.get(call.action ?? '');
    if (asked) asked.call = call;
    const [served, acted] = [call.outcome === 'ok', Boolean(asked?.times)];
    const fail = (what: string): void => this.fail(`${what}: ${JSON.stringify(call)}`);
    if (HUNG.test(call.outcome)) fail('Hung');
    if (call.outcome === 'CRASHED') fail('A broker ended by itself');
    if (call.outcome === 'HOST_NOT_PINNED') fail('Told to pin a host that is pinned');
    if (call.claimed && !acted) fail('Reported as done, but not done');
    if (call.read !== undefined && call.read !== call.tab) fail('Read the wrong tab');
    if ((served || acted) && this.#wasStopped(call)) fail('Served while stopped');
  }

  #wasStopped(call: Call): boolean {
    return this.stops.some(
      ({ client = call.client, from, to }) => client === call.client && from <= call.began && call.ended <= to,
    );
  }
}
