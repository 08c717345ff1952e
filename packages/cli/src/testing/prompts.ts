import { setTimeout as sleep } from 'node:timers/promises';
import type { Choice, PromptKind, View } from '@genkan/extension-kit';
import { GoneError } from './devtools.js';
import { VIEW_PORT } from './kit-names.js';
import type { AttachedScreen, Screen } from './screen.js';
import { until } from './until.js';

const SECOND_CLICK_MS = 1500;

/** A prompt as the person reads it. */
export interface SeenPrompt {
  /** `user_ask` counts as an `action`. */
  kind: Exclude<PromptKind, 'ask'>;
  /** All the text that its window shows. */
  text: string;
}

/** A prompt whose window is open. */
export interface Prompt extends SeenPrompt {
  /** The window, to inspect it or to pick a file in it. */
  screen: Screen;
}

/** The button to click, or `close` to close the window unanswered. `allow` is Allow once; for a site, the level `ask`. */
export type Answer = Choice | 'close';

/** Plays the person. It may take as long as a person would, and several prompts may be open at once. */
export type PromptHandler = (prompt: Prompt) => Answer | undefined | Promise<Answer | undefined>;

/** What the worker shows its screens at this moment. */
function readView(screen: Screen): Promise<View> {
  return screen.evaluate(
    (name) =>
      new Promise<View>((resolve, reject) => {
        const port = chrome.runtime.connect({ name });
        port.onDisconnect.addListener(() =>
          reject(new Error(chrome.runtime.lastError?.message ?? 'The worker hung up.')),
        );
        // Chrome can lose a port that was opened while the worker was being installed.
        setTimeout(() => reject(new Error('The worker sent no view.')), 5000);
        port.onMessage.addListener((view) => {
          resolve(view);
          port.disconnect();
        });
      }),
    VIEW_PORT,
  );
}

/** Waits for a view that passes a test, which may itself act. */
export function waitForView(
  screen: Screen,
  what: string,
  passes: (view: View) => boolean | Promise<boolean>,
): Promise<View> {
  let last: unknown;
  return until(
    () => `${what}. The extension last showed ${last instanceof Error ? last.message : JSON.stringify(last)}`,
    async () => {
      // A worker that is being installed or woken has no listener yet.
      const view = await readView(screen).catch((error: Error) => error);
      if (view instanceof GoneError) throw view;
      last = view;
      return !(view instanceof Error) && (await passes(view)) && view;
    },
  );
}

/** What answering a prompt needs of the browser around it. */
export interface Person {
  decide(prompt: Prompt): Promise<Answer>;
  /** Says yes in advance to Chrome's own permission dialog, which no protocol can click. */
  consentTo(patterns: readonly string[]): Promise<void>;
  /** Runs with the passkey to itself, so that its counter only ever rises. */
  inTurn<T>(work: () => Promise<T>): Promise<T>;
}

/** Reads one prompt window, and clicks the answer once its button is armed. */
export async function answerPrompt(screen: AttachedScreen, person: Person): Promise<void> {
  await screen.waitFor(() => document.querySelector('[data-choice]') !== null);
  const id = await screen.evaluate(() => location.hash.slice(1));
  const prompt = (await waitForView(screen, 'the worker', () => true)).prompts.find((candidate) => candidate.id === id);
  if (!prompt) return;
  const kind = prompt.kind === 'ask' ? 'action' : prompt.kind;
  const answer = await person.decide({ kind, text: await screen.text(), screen });
  if (answer === 'close') return screen.close();
  if (!prompt.choices.includes(answer)) {
    throw new Error(
      `onPrompt answered ${JSON.stringify(answer)}, but this prompt offers ${prompt.choices.join(', ')}.`,
    );
  }
  if (answer !== 'deny' && answer !== 'stop') await person.consentTo(prompt.permissions);
  const button = `[data-choice="${answer}"]`;
  await screen.waitFor(
    (selector) => document.querySelector(`${selector}:not([aria-disabled="true"], :disabled)`) !== null,
    button,
  );
  await person.inTurn(async () => {
    // A click does not count if the window came forward again just before it, so a person would click once more.
    await until(`the prompt to take the answer ${answer}`, async () => {
      await screen.click(button);
      await Promise.race([screen.closed, sleep(SECOND_CLICK_MS, undefined, { ref: false })]);
      if (screen.isClosed) return true;
      const failure = await screen.evaluate(() => document.querySelector('footer [role="alert"]')?.textContent);
      if (failure) throw new Error(`The prompt did not take the answer ${answer}: ${failure}`);
      return false;
    });
  });
}
