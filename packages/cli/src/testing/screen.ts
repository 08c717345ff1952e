import { type DevTools, GoneError } from './devtools.js';
import { type Truthy, until } from './until.js';

/** Code for a page: an expression, or a function that uses nothing but its arguments, which must be JSON. */
export type PageCode<Args extends unknown[], Result> = string | ((...args: Args) => Result | Promise<Result>);

/** One of the extension's own pages, open in the browser. */
export interface Screen {
  /** Runs code in the page, with a user gesture, and gives its result as JSON. */
  evaluate<Result, Args extends unknown[]>(code: PageCode<Args, Result>, ...args: Args): Promise<Result>;
  /** Runs code again until its result is truthy. */
  waitFor<Result, Args extends unknown[]>(code: PageCode<Args, Result>, ...args: Args): Promise<Truthy<Result>>;
  /** Waits until an element is shown and enabled, and clicks it with the mouse. */
  click(selector: string): Promise<void>;
  /** Replaces the text of a field. */
  type(selector: string, text: string): Promise<void>;
  /** Picks a file in a file input. */
  pickFile(selector: string, path: string): Promise<void>;
  /** The text that the page shows. */
  text(): Promise<string>;
  /** A PNG of the whole page. */
  screenshot(): Promise<Buffer>;
  /** Sends a DevTools command to this page, for keys, emulation and the like. */
  send<Result = unknown>(method: string, params?: object): Promise<Result>;
  close(): Promise<void>;
}

interface Evaluation {
  result: { value?: unknown; objectId?: string };
  exceptionDetails?: { text: string; exception?: { description?: string } };
}

function centreIfReady(selector: string): { x: number; y: number } | undefined {
  const element = document.querySelector(selector);
  if (!element?.checkVisibility() || element.matches(':disabled, [aria-disabled="true"]')) return undefined;
  element.scrollIntoView({ block: 'nearest', behavior: 'instant' });
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

export class AttachedScreen implements Screen {
  /** Resolves when the page or the browser has closed. */
  readonly closed: Promise<void>;
  isClosed = false;

  private constructor(
    readonly devtools: DevTools,
    readonly targetId: string,
    readonly sessionId: string,
  ) {
    this.closed = new Promise((resolve) => {
      const onGone = (detached?: { sessionId: string }): void => {
        if (detached && detached.sessionId !== sessionId) return;
        devtools.off('Target.detachedFromTarget', onGone).off('close', onGone);
        this.isClosed = true;
        resolve();
      };
      devtools.on('Target.detachedFromTarget', onGone).on('close', onGone);
    });
  }

  /** Attaches to a page, and waits until it has loaded. */
  static async attach(devtools: DevTools, targetId: string): Promise<AttachedScreen> {
    const { sessionId } = await devtools.send<{ sessionId: string }>('Target.attachToTarget', {
      targetId,
      flatten: true,
    });
    const screen = new AttachedScreen(devtools, targetId, sessionId);
    await screen.waitFor(() => location.protocol !== 'about:' && document.readyState === 'complete');
    // A person works in one window at a time, but these may be several, on a display with no window manager.
    await screen.send('Emulation.setFocusEmulationEnabled', { enabled: true });
    return screen;
  }

  send<Result = unknown>(method: string, params: object = {}): Promise<Result> {
    if (this.isClosed) return Promise.reject(new GoneError('The page has closed.'));
    return this.devtools.send(method, params, this.sessionId);
  }

  async evaluate<Result, Args extends unknown[]>(code: PageCode<Args, Result>, ...args: Args): Promise<Result> {
    const { result, exceptionDetails } = await this.send<Evaluation>('Runtime.evaluate', {
      expression: typeof code === 'string' ? code : `(${code})(...${JSON.stringify(args)})`,
      awaitPromise: true,
      returnByValue: true,
      userGesture: true,
    });
    if (exceptionDetails) throw new Error(exceptionDetails.exception?.description ?? exceptionDetails.text);
    return result.value as Result;
  }

  waitFor<Result, Args extends unknown[]>(code: PageCode<Args, Result>, ...args: Args): Promise<Truthy<Result>> {
    let failure = '';
    const what = (): string => `${JSON.stringify(args)} in ${String(code).slice(0, 200)}${failure}`;
    return until(what, () =>
      this.evaluate(code, ...args).catch((error: Error) => {
        // The page navigated while it was being asked.
        if (!error.message.startsWith('Runtime.evaluate:')) throw error;
        failure = ` (${error.message})`;
        return undefined;
      }),
    );
  }

  async click(selector: string): Promise<void> {
    const point = await this.waitFor(centreIfReady, selector);
    const mouse = { ...point, button: 'left', clickCount: 1 };
    await this.send('Input.dispatchMouseEvent', { type: 'mousePressed', ...mouse });
    await this.send('Input.dispatchMouseEvent', { type: 'mouseReleased', ...mouse }).catch((error) => {
      // A click may close its own window.
      if (!(error instanceof GoneError)) throw error;
    });
  }

  async type(selector: string, text: string): Promise<void> {
    await this.click(selector);
    await this.evaluate(() => document.execCommand('selectAll'));
    await this.send('Input.insertText', { text });
  }

  async pickFile(selector: string, path: string): Promise<void> {
    const expression = `document.querySelector(${JSON.stringify(selector)})`;
    await this.waitFor(`${expression} !== null`);
    const { result } = await this.send<Evaluation>('Runtime.evaluate', { expression });
    await this.send('DOM.setFileInputFiles', { objectId: result.objectId, files: [path] });
  }

  text(): Promise<string> {
    // biome-ignore lint/performance/useDomNodeTextContent: only what is rendered is wanted
    return this.evaluate(() => document.body.innerText);
  }

  async screenshot(): Promise<Buffer> {
    const { data } = await this.send<{ data: string }>('Page.captureScreenshot', { captureBeyondViewport: true });
    return Buffer.from(data, 'base64');
  }

  async close(): Promise<void> {
    // It fails only if the page has already gone.
    await this.devtools.send('Target.closeTarget', { targetId: this.targetId }).catch(() => {});
    await this.closed;
  }
}
