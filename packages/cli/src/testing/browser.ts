import { originPattern, parseWebUrl } from '@genkan/core';
import type { ScreenRequests, View } from '@genkan/extension-kit';
import { BrowserRun } from './browser-run.js';
import { GoneError } from './devtools.js';
import { type ExtensionFolder, readExtension } from './extension-folder.js';
import { SCREENS } from './kit-names.js';
import { OptionsPage } from './options-page.js';
import { Passkeys } from './passkeys.js';
import { answerPrompt, type PromptHandler, type SeenPrompt } from './prompts.js';
import { AttachedScreen, type PageCode, type Screen } from './screen.js';
import { until } from './until.js';

/** How to start the browser. */
export interface BrowserOptions {
  /** Answers each prompt. The default denies. If it throws, the prompt is closed and `close()` rejects with the error. */
  onPrompt?: PromptHandler;
  /** The default is `true`. */
  headless?: boolean;
  /** More flags for Chromium. */
  browserArgs?: readonly string[];
  /** Added to the browser's environment, which the native host inherits. */
  env?: Record<string, string | undefined>;
  /** The folder of a custom extension. The default is the reference extension. */
  extension?: string;
}

/** A real browser with the extension loaded, worked from outside as a person would work it. */
export interface TestBrowser extends AsyncDisposable {
  readonly extensionId: string;
  /** The browser's process. It changes with a restart. */
  readonly pid: number;
  /** Answers each prompt from now on. */
  onPrompt: PromptHandler | undefined;
  /** Every prompt that has been put to `onPrompt`, oldest first. */
  readonly prompts: SeenPrompt[];
  /** Opens a tab in front, as the person would, and gives its id once it has loaded. */
  openUserTab(url: string): Promise<number>;
  /** The address of the tab that the person is looking at. */
  activeTabUrl(): Promise<string | undefined>;
  /** Opens one of the extension's pages, such as `options.html`, in a tab with the person's passkey at hand. */
  openScreen(page: string): Promise<Screen>;
  /** Runs code where the extension's `chrome.*` APIs are, to arrange or observe the browser. */
  evaluate<Result, Args extends unknown[]>(code: PageCode<Args, Result>, ...args: Args): Promise<Result>;
  /** What the screens show now. */
  view(): Promise<View>;
  /** Asks the worker for something, as the options page does. */
  request<Name extends keyof ScreenRequests>(
    name: Name,
    params: Parameters<ScreenRequests[Name]>[0],
  ): Promise<ReturnType<ScreenRequests[Name]>>;
  /** Says yes in advance to Chrome's own dialog for these host permissions, before a click that requests them. */
  consentTo(patterns: readonly string[]): Promise<void>;
  /** Takes a site's access away in Chrome's own settings. */
  withdrawSiteAccess(origin: string): Promise<void>;
  /** Sets Chrome's "Allow User Scripts". It starts on, for an extension that can use it. */
  allowUserScripts(allowed: boolean): Promise<void>;
  /** Stops the service worker, as Chrome may at any time. */
  stopWorker(): Promise<void>;
  /** Quits the browser, and starts it again on the same profile. `whileClosed` runs in between. */
  restartBrowser(whileClosed?: () => unknown): Promise<void>;
  close(): Promise<void>;
}

export class Browser implements TestBrowser {
  readonly prompts: SeenPrompt[] = [];
  onPrompt: PromptHandler | undefined;
  readonly #passkeys = new Passkeys();
  readonly #failures: unknown[] = [];
  #run!: BrowserRun;
  #turn: Promise<unknown> = Promise.resolve();
  #closing = false;

  constructor(
    readonly extension: ExtensionFolder,
    readonly profile: string,
    readonly options: BrowserOptions,
  ) {
    this.onPrompt = options.onPrompt;
  }

  get extensionId(): string {
    return this.extension.id;
  }

  get pid(): number {
    return this.#run.chromium.pid;
  }

  async start(): Promise<void> {
    const { headless = true, browserArgs = [], env } = this.options;
    const run = await BrowserRun.start(this.extension, {
      profile: this.profile,
      headless,
      browserArgs,
      env: { ...process.env, ...env },
    });
    this.#run = run;
    await run.watchPrompts((targetId) => void this.#answer(run, targetId));
  }

  /** Runs once the person's hands are free. No prompt is read or answered meanwhile. */
  inTurn<T>(work: () => Promise<T>): Promise<T> {
    const result = this.#turn.then(work);
    this.#turn = result.catch(() => {});
    return result;
  }

  async #answer(run: BrowserRun, targetId: string): Promise<void> {
    const { devtools } = run.chromium;
    try {
      await this.#turn;
      const screen = await AttachedScreen.attach(devtools, targetId);
      await this.#passkeys.plugInto(screen);
      await answerPrompt(screen, {
        consentTo: (patterns) => run.consentTo(patterns),
        inTurn: (work) => this.inTurn(work),
        decide: async (prompt) => {
          this.prompts.push({ kind: prompt.kind, text: prompt.text });
          try {
            return (await this.onPrompt?.(prompt)) ?? 'deny';
          } catch (error) {
            if (!(error instanceof GoneError)) this.#failures.push(error);
            return 'close';
          }
        },
      });
    } catch (error) {
      // A prompt may be answered, expire or be withdrawn at any moment, and its window then goes.
      if (error instanceof GoneError || (await run.closesSoon(targetId)) || this.#closing) return;
      this.#failures.push(error);
      await devtools.send('Target.closeTarget', { targetId }).catch(() => {});
    }
  }

  async openUserTab(url: string): Promise<number> {
    const id = await this.evaluate(async (url) => (await chrome.tabs.create({ url, active: true })).id as number, url);
    await until(`${url} to load`, () =>
      this.evaluate(async (id) => (await chrome.tabs.get(id)).status === 'complete', id),
    );
    return id;
  }

  activeTabUrl(): Promise<string | undefined> {
    return this.evaluate(async () => {
      const { tabs } = await chrome.windows.getLastFocused({ populate: true, windowTypes: ['normal'] });
      return tabs?.find((tab) => tab.active)?.url;
    });
  }

  async openScreen(page: string, hidden = false): Promise<Screen> {
    const screen = await this.#run.open(page, hidden);
    await this.#passkeys.plugInto(screen);
    return screen;
  }

  /** Does something on the options page, which is not left open: it would keep the worker awake. */
  async onOptions<T>(work: (options: OptionsPage) => Promise<T>, hidden = true): Promise<T> {
    const options = await this.openScreen(SCREENS.options, hidden);
    try {
      return await work(new OptionsPage(options, (patterns) => this.consentTo(patterns)));
    } finally {
      await options.close();
    }
  }

  evaluate<Result, Args extends unknown[]>(code: PageCode<Args, Result>, ...args: Args): Promise<Result> {
    return this.#run.idlePage.evaluate(code, ...args);
  }

  view(): Promise<View> {
    return this.onOptions((options) => options.waitForView('the worker', () => true));
  }

  request<Name extends keyof ScreenRequests>(
    name: Name,
    params: Parameters<ScreenRequests[Name]>[0],
  ): Promise<ReturnType<ScreenRequests[Name]>> {
    return this.onOptions((options) => options.request(name, params));
  }

  consentTo(patterns: readonly string[]): Promise<void> {
    return this.#run.consentTo(patterns);
  }

  withdrawSiteAccess(origin: string): Promise<void> {
    return this.#run.withdraw(originPattern(parseWebUrl(origin).origin));
  }

  allowUserScripts(allowed: boolean): Promise<void> {
    return this.#run.allowUserScripts(allowed);
  }

  stopWorker(): Promise<void> {
    return this.#run.stopWorker();
  }

  async restartBrowser(whileClosed?: () => unknown): Promise<void> {
    await this.#run.chromium.quit();
    await whileClosed?.();
    await this.start();
  }

  async close(): Promise<void> {
    this.#closing = true;
    await this.#run?.chromium.quit();
    const failures = this.#failures.splice(0);
    if (failures.length > 0) throw failures[0];
  }

  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

/**
 * Starts a browser on a profile folder of yours, with the extension loaded and nothing registered, pinned or paired:
 * the starting point for testing an installer. {@link startSandbox} does the rest as well.
 */
export async function startBrowser(options: BrowserOptions & { profile: string }): Promise<TestBrowser> {
  const browser = new Browser(await readExtension(options.extension), options.profile, options);
  await browser.start();
  return browser;
}
