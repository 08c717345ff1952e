import { LIMITS } from '@genkan/core';
import type { ProbeCommand, ProbeSignal } from '../../input/probe.js';
import type { Engine } from '../engine.js';
import { quote } from '../visible.js';
import type { Clock, Outcome } from './actions.js';
import type { Changes } from './changes.js';
import { watchDepartures } from './departures.js';
import { noteFocus } from './focus.js';
import type { Guard } from './guard.js';
import { changedMeanwhile, NEEDS_CDP } from './refusals.js';
import type { Step } from './steps.js';
import { shortTransitions, skipToEnd, unfolds } from './transitions.js';
import { isWithin, nextTask } from './tree.js';

/** A page that changes in every task is not waited for beyond this many. */
const MOST_TASKS = 12;
/** A watch that the worker has left, as it must at a dialog, ends itself after two of these. */
const ABANDONED_MS = 5000;

const tellProbe = (channel: string, command: ProbeCommand): void =>
  void dispatchEvent(new CustomEvent(channel, { detail: command }));

/** Follows a document from just before an action until the worker has its reply. */
export class Watch {
  /** The last step that was begun. */
  step: Step = { verify: () => 'Done.' };
  guard: Guard | undefined;
  /** Why the step failed after its gesture had been handed to the worker. */
  failure: unknown;
  /** Controls whose line belongs in the reply even though no attribute of theirs changes. */
  readonly shown = new Set<Element>();
  /** Targets whose value the reply accounts for in other ways. */
  readonly covered = new Set<Element>();
  readonly #engine: Engine;
  readonly #changes: Changes;
  readonly #channel: string;
  readonly #trusted: boolean;
  readonly #ended = new AbortController();
  readonly #toldClosed = new Set<EventTarget | null>();
  readonly #notes = new Set<string>();
  readonly #departure: () => Outcome['expects'];
  #stepEnded = new AbortController();
  #pending = { requests: 0, callbacks: 0 };
  #signals = 0;
  #hasTasks = false;
  #leavingTo: Outcome['expects'];
  #announceFocus = (): void => {};
  #isLate = false;
  #idleTicks = 0;
  #wake: () => void = () => {};

  constructor(engine: Engine, changes: Changes, channel: string, trusted: boolean) {
    this.#engine = engine;
    this.#changes = changes;
    this.#channel = channel;
    this.#trusted = trusted;
    const { signal } = this.#ended;
    changes.begin();
    this.#departure = watchDepartures(signal);
    addEventListener(`${channel}:signal`, (event) => this.#hear(JSON.parse((event as CustomEvent).detail)), { signal });
    addEventListener('click', (event) => this.#noteClick(event), { signal });
    addEventListener('invalid', (event) => this.#noteInvalid(event.target as HTMLInputElement), {
      capture: true,
      signal,
    });
    addEventListener('close', ({ target }) => this.#toldClosed.add(target), { capture: true, signal });
    const timer = setInterval(() => ++this.#idleTicks > 2 && this.end(), ABANDONED_MS);
    signal.addEventListener('abort', () => clearInterval(timer));
    tellProbe(channel, trusted ? 'listen' : 'start');
  }

  get isOver(): boolean {
    return this.#ended.signal.aborted;
  }

  /** Whether trusted input was sent and the page has seen nothing of it. */
  get isUnreached(): boolean {
    return this.guard?.state === 'waiting';
  }

  /** Ends the previous step's guard, and gives the signal that will end this one's. */
  nextStep(): AbortSignal {
    this.#stepEnded.abort();
    this.#stepEnded = new AbortController();
    this.guard = undefined;
    return this.#stepEnded.signal;
  }

  attempt(work: () => void): void {
    try {
      work();
    } catch (thrown) {
      this.failure = thrown;
    }
  }

  /** Lets the page's due timers run, where Chrome would hold them back. */
  poll(): void {
    tellProbe(this.#channel, 'poll');
  }

  tick({ isSent, isLate }: Clock): void {
    if (isSent) this.guard?.over.resolve();
    this.#idleTicks = 0;
    this.#isLate = isLate;
    this.#wake();
  }

  /** Waits until the page has finished with what the action started, or the worker says that it is late. */
  async settle(): Promise<Outcome> {
    const state = this.guard?.state;
    this.nextStep();
    if (state === 'missed') throw changedMeanwhile('Something else came in the way of the input and it was stopped');
    this.#isLate = false;
    for (;;) {
      await this.#drain();
      if (this.#isLate || this.isOver) return this.#outcome();
      if (!this.#isBusy()) {
        const transitions = this.#changes.count > 0 ? shortTransitions((at) => this.#changes.touches(at)) : [];
        const closed = this.#changes.closedDialogs.splice(0).filter((dialog) => !this.#toldClosed.has(dialog));
        if (transitions.length + closed.length === 0) return this.#outcome();
        for (const { effect } of transitions.filter(unfolds)) this.#changes.addContent(effect.target);
        await skipToEnd(transitions, closed);
        continue;
      }
      await new Promise<void>((resolve) => {
        this.#wake = resolve;
      });
    }
  }

  end(): void {
    if (this.isOver) return;
    this.#ended.abort();
    this.#stepEnded.abort();
    tellProbe(this.#channel, 'stop');
    this.#changes.end();
    this.#wake();
  }

  /** Runs tasks until one changes nothing, as frameworks render in a task of their own. */
  async #drain(): Promise<void> {
    for (let task = 0, quiet = 0; task < MOST_TASKS && quiet < 2; task++) {
      const before = this.#changes.count + this.#signals;
      // After real input Chrome holds tasks back until it has drawn, or for 50 ms, so one is awaited only if need be.
      const mustQueue = this.#hasTasks || this.#changes.hasToggled || this.#departure() === 'move';
      this.#hasTasks = false;
      await (mustQueue || !this.#trusted ? nextTask() : undefined);
      this.poll();
      quiet = this.#changes.count + this.#signals === before ? quiet + 1 : 0;
    }
  }

  #isBusy(): boolean {
    const departure = this.#departure();
    // The worker follows the top document's navigation. A frame's ends this call when its document goes.
    if (departure === 'navigation') return window !== top;
    return this.step.isUnderWay?.() || this.#pending.requests > 0 || this.#pending.callbacks > 0;
  }

  async #outcome(): Promise<Outcome> {
    const engine = this.#engine;
    const expects = this.#departure() ?? this.#leavingTo;
    const headline = this.step.verify();
    const { content, states, values, lost } = this.#changes.collect();
    const sideEffects = values.filter((field) => !this.covered.has(field));
    const controls = [...new Set([...this.shown, ...states, ...sideEffects])]
      .filter((at) => at.isConnected)
      .slice(0, LIMITS.changedStates);
    // What was typed into an editor is not read back to the one who typed it.
    const editor = [...this.covered].find((element) => (element as HTMLElement).isContentEditable);
    const news = editor ? content.filter((node) => !isWithin(node, editor)) : content;
    const written = news.length > 0 ? await engine.render(news) : [];
    await engine.reserve(controls.length);
    const isWritten = (element: Element): boolean =>
      written.some((line) => new RegExp(`" @${engine.refOf(element)}\\b`).test(line));
    const lines = [
      ...this.#notes,
      ...(this.#pending.requests > 0 && !expects ? ['A request is still running; page_wait_for can wait.'] : []),
      ...controls.filter((element) => !isWritten(element)).map(engine.line),
      ...written.filter(Boolean),
    ];
    if (lost && !editor && written.length === 0) lines.push('Something closed or was removed.');
    const quiet = lines.length === 0 && !expects && this.#changes.count + this.#signals === 0;
    return { headline, lines, expects, quiet };
  }

  #hear(signal: ProbeSignal): void {
    if (signal.type === 'state') {
      this.#pending = { requests: Number(signal.requests), callbacks: Number(signal.callbacks) };
      return;
    }
    if (signal.type === 'focus') {
      if (signal.hasMoved) this.#announceFocus();
      else this.#announceFocus = noteFocus();
      return;
    }
    this.#signals++;
    this.#wake();
    if (signal.type === 'task') {
      this.#hasTasks = true;
    } else if (signal.type === 'failed') {
      this.#notes.add(`A request failed${signal.status ? ` with HTTP ${Number(signal.status)}` : ''}.`);
    } else if (signal.type === 'leaving') {
      this.#leavingTo = signal.to === 'tab' ? 'tab' : 'download';
    } else if (signal.type === 'blocked') {
      this.#notes.add(`Chrome blocked a popup. ${NEEDS_CDP}`);
    } else if (signal.type === 'dialog') {
      this.#noteDialog(signal.kind, String(signal.message));
    }
  }

  #noteDialog(kind: string, message: string): void {
    if (kind !== 'alert' && kind !== 'confirm' && kind !== 'prompt') return;
    const dialog = `${kind} ${message.length > LIMITS.dialogChars ? '(too long to show)' : quote(message)}`;
    if (!document.hidden) {
      // The page is about to stop, and with it every answer on the port.
      void chrome.runtime.sendMessage({ dialog }).catch(() => {});
    } else if (kind === 'alert') {
      this.#notes.add(`Chrome holds back a dialog in this background tab: ${dialog}`);
    } else {
      this.#notes.add(`Chrome dismissed a dialog, as the tab is in the background: ${dialog}`);
      this.#notes.add(`To accept it, use user_ask, or page_handle_dialog under cdpMode.`);
    }
  }

  /** Chrome shows why it did not send a form in a bubble that is no part of the page. */
  #noteInvalid(field: HTMLInputElement): void {
    if (this.#notes.size >= LIMITS.changedStates) return;
    const { describe, refOf, isSecretField } = this.#engine;
    const reason = isSecretField(field) ? '' : `: ${quote(field.validationMessage)}`;
    this.#notes.add(`${describe(field)} @${refOf(field)} invalid${reason}`);
  }

  #noteClick(event: Event): void {
    const path = event.composedPath();
    // A javascript: link runs in a later task.
    this.#hasTasks ||= path.some((at) => at instanceof HTMLAnchorElement && at.protocol === 'javascript:');
    // Chrome's file chooser would open on the person's screen, where the agent cannot answer it.
    const [target] = path;
    if (!(target instanceof HTMLInputElement) || target.type !== 'file' || event.defaultPrevented) return;
    event.preventDefault();
    this.#notes.add(`The page asks for a file: use page_upload on @${this.#engine.refOf(target)}.`);
  }
}
