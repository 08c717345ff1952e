import { setTimeout as sleep } from 'node:timers/promises';
import { LIMITS } from '@genkan/core';
import type { Client, Reply } from './clients.js';
import type { Call, Judge } from './judge.js';
import { kill } from './processes.js';
import type { Random } from './random.js';
import { BUTTONS } from './site.js';

/** Longer than a call can take, even one that waits for the person. */
const HANG_MS = LIMITS.callMs + LIMITS.approvalWaitMs + 15_000;
const PAUSE_AFTER_REFUSAL_MS = 150;
/** How a reply begins that leaves open whether the action was done. */
const UNSEEN = 'The input was sent, but the page went away';
const BROKER_GONE = /^(HUNG|KILLED|CRASHED)$/;
const STOPPED = /^(BRIDGE_KILLED|CLIENT_NOT_PAIRED)$/;
/** Refusals that say nothing about the tab. The agent goes on as if it were still there, as a careless one would. */
const PASSING = /^(BRIDGE_KILLED|CLIENT_NOT_PAIRED|CONNECTION_LOST|NOT_CONNECTED|BROWSER_NOT_FOUND)$/;

export interface Workplace {
  browsers: string[];
  url(tab: string): string;
  judge: Judge;
  /** Hears each call as it ends, with the reply. */
  onCall?(call: Call, text: string): void;
}

/** Opens a tab in either browser, reads it, fills it in and clicks each button once, then starts again. */
export class Agent {
  client!: Client;
  /** The name of the tab that it is using or opening. */
  tabName = '';
  /** When the latest call on its tab that was served began, and the same for any call that was refused. */
  readonly latest = { served: 0, refused: 0 };
  #tab: { id: number; clicks: number } | undefined;
  #serial = 0;
  #killed: Client | undefined;

  constructor(
    readonly name: string,
    readonly start: () => Promise<Client>,
    readonly random: Random,
    readonly place: Workplace,
  ) {}

  killBroker(): void {
    this.#killed = this.client;
    kill(this.client.pid);
  }

  async work(signal: AbortSignal): Promise<void> {
    let previous = 'ok';
    while (!signal.aborted) {
      const outcome = await this.#step();
      // A stop gives the tab to the person, who would be asked to hand it over again each time.
      if (outcome === 'ok' && STOPPED.test(previous)) this.#tab = undefined;
      previous = outcome;
      if (outcome === 'ok') continue;
      if (!PASSING.test(outcome)) this.#tab = undefined;
      if (outcome === 'HUNG') this.killBroker();
      if (BROKER_GONE.test(outcome)) this.client = await this.start();
      else await sleep(PAUSE_AFTER_REFUSAL_MS);
    }
  }

  async #step(): Promise<string> {
    const tab = this.#tab;
    if (!tab) return this.#open();
    if (tab.clicks === BUTTONS) {
      this.#tab = undefined;
      return (await this.#call('tab_close', { tabId: tab.id })).outcome;
    }
    const { outcome, began } = await this.#use(tab);
    if (outcome === 'ok') this.latest.served = began;
    return outcome;
  }

  #use(tab: { id: number; clicks: number }): Promise<Call> {
    // Half of the calls leave the tab to the session's memory.
    const where = this.random.pick([{}, { tabId: tab.id }]);
    const roll = this.random.below(20);
    if (roll === 0) return this.#call('page_snapshot', where);
    if (roll === 1) {
      const value = `${this.name}-note-${this.#serial++}`;
      return this.#call('page_fill', { selector: 'input', value, ...where }, value);
    }
    if (roll > 3) return this.#call('page_text', { selector: 'h1', ...where });
    const button = `b${tab.clicks++}`;
    return this.#call('page_click', { selector: `#${button}`, ...where }, button);
  }

  async #open(): Promise<string> {
    this.tabName = `${this.name}-${this.#serial++}`;
    const args = { url: this.place.url(this.tabName), browser: this.random.pick(this.place.browsers) };
    const { outcome, text } = await this.#call('tab_open', args);
    if (outcome === 'ok') this.#tab = { id: Number(/\d+/.exec(text)?.[0]), clicks: 0 };
    return outcome;
  }

  async #call(tool: string, args: Record<string, unknown>, what?: string): Promise<Call & { text: string }> {
    const action = what && `${this.tabName} ${what}`;
    if (action) this.place.judge.expect(action);
    const gone = (): Reply => ({ text: this.#killed === this.client ? 'KILLED' : 'CRASHED', isError: true });
    const began = performance.now();
    const { text, isError } = await new Promise<Reply>((resolve) => {
      const timer = setTimeout(resolve, HANG_MS, { text: 'HUNG', isError: true });
      const reply = this.client.call(tool, args).catch(gone);
      void reply.then(resolve).then(() => clearTimeout(timer));
    });
    const call: Call = {
      client: this.name,
      tool,
      tab: this.tabName,
      action,
      claimed: action !== undefined && !isError && !text.startsWith(UNSEEN),
      read: !isError && /^page_(text|snapshot)$/.test(tool) ? (/Tab ([\w-]+)\./.exec(text)?.[1] ?? text) : undefined,
      outcome: isError ? text.split(':')[0] : 'ok',
      began,
      ended: performance.now(),
    };
    if (isError) this.latest.refused = began;
    this.place.onCall?.(call, text);
    this.place.judge.hear(call);
    return { ...call, text };
  }
}
