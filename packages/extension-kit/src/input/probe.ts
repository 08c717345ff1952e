/** What the probe tells the engine. The page can forge it, but only to slow or hurry replies about itself. */
export type ProbeSignal =
  | { type: 'state'; requests: number; callbacks: number }
  | { type: 'progress' }
  | { type: 'task' }
  | { type: 'failed'; status: number }
  | { type: 'leaving'; to: 'tab' | 'download' }
  | { type: 'blocked' }
  | { type: 'focus'; hasMoved: boolean }
  | { type: 'dialog'; kind: string; message: string };

/** `start` counts whatever the page does next; `listen` counts only what it does for an event. */
export type ProbeCommand = 'start' | 'listen' | 'poll' | 'stop';

/**
 * Runs in the page's own world, the only place from which the requests and timers that an action starts can be seen in
 * the task that starts them. It wraps those functions for the length of an action, then puts them back. It is sent as
 * source text, so it uses nothing from outside.
 */
export function installProbe(channel: string, expectedOrigin: string): void {
  if (origin !== expectedOrigin) return;
  // Longer timers hide toasts and end sessions; shorter ones debounce and defer. Long chains are polls and animations.
  const MAX_DELAY_MS = 350;
  const MAX_DEPTH = 4;
  const LATE_FRAME_MS = 25;
  const LATE_TIMER_MS = 10;

  type Fn = (...args: unknown[]) => unknown;
  type Callback = { due: number; isFrame: boolean; cancel(): void; run(): void };
  let undo: (() => void)[] = [];
  let requests = new Set<object>();
  let callbacks = new Map<string, Callback>();
  /** How many steps lie between the action and the code that is running, if it led there at all. */
  let cause: number | undefined;
  let running: unknown;

  const signal = (detail: ProbeSignal): void => {
    dispatchEvent(new CustomEvent(`${channel}:signal`, { detail: JSON.stringify(detail) }));
  };
  const depthNow = (): number | undefined => {
    const depth = cause ?? (window.event ? 0 : undefined);
    return depth !== undefined && depth < MAX_DEPTH ? depth : undefined;
  };

  function wrap(owner: object, name: string, around: (call: Fn, args: unknown[], self: unknown) => unknown): void {
    const original: unknown = Reflect.get(owner, name);
    if (typeof original !== 'function') return;
    let live = true;
    const proxy = new Proxy(original, {
      apply(target, self, args) {
        const call: Fn = (...given) => Reflect.apply(target, self, given);
        return live ? around(call, args, self) : call(...args);
      },
    });
    Reflect.set(owner, name, proxy);
    undo.push(() => {
      live = false;
      if (Reflect.get(owner, name) === proxy) Reflect.set(owner, name, original);
    });
  }

  /** Counts a request, and gives the function that ends it. */
  function track(depth: number): (status?: number) => void {
    const token = {};
    requests.add(token);
    return (status) => {
      if (!requests.delete(token)) return;
      cause = depth;
      signal(status === 0 || (status ?? 0) >= 400 ? { type: 'failed', status: status ?? 0 } : { type: 'progress' });
    };
  }

  function wrapPromise(owner: object, name: string, steps: number): void {
    wrap(owner, name, (call, args) => {
      const depth = steps ? depthNow() : cause;
      if (depth === undefined) return call(...args);
      const promise = Promise.resolve(call(...args));
      const end = track(depth + steps);
      return promise.then(
        (value) => {
          end(value instanceof Response ? value.status || undefined : undefined);
          return value;
        },
        (error) => {
          end(steps && error?.name !== 'AbortError' ? 0 : undefined);
          throw error;
        },
      );
    });
  }

  function wrapScheduler(name: string, cancelName: string, isFrame: boolean): void {
    const cancel = Reflect.get(window, cancelName) as (id: unknown) => void;
    wrap(window, name, (call, args) => {
      const [callback, delay, ...rest] = args;
      const depth = depthNow();
      const wait = isFrame ? 0 : Number(delay) || 0;
      if (depth === undefined || typeof callback !== 'function' || callback === running || wait > MAX_DELAY_MS) {
        return call(...args);
      }
      const run = (...given: unknown[]): void => {
        if (callbacks.delete(name + id)) {
          [cause, running] = [depth + 1, callback];
          signal({ type: 'progress' });
        }
        Reflect.apply(callback, window, given);
      };
      const id = call(run, ...args.slice(1));
      callbacks.set(name + id, {
        due: performance.now() + wait,
        isFrame,
        cancel: () => cancel(id),
        run: () => run(...(isFrame ? [performance.now()] : rest)),
      });
      return id;
    });
    wrap(window, cancelName, (call, args) => {
      if (callbacks.delete(name + args[0])) signal({ type: 'progress' });
      return call(...args);
    });
  }

  function wrapElements(): void {
    // A click on an element outside the document passes none of the engine's listeners.
    const click = (call: Fn, args: unknown[], target: unknown): unknown => {
      const isClick = args.length === 0 || (args[0] as Event)?.type === 'click';
      if (isClick && target instanceof HTMLAnchorElement && !target.isConnected) {
        if (target.hasAttribute('download')) signal({ type: 'leaving', to: 'download' });
        else if (target.target === '_blank') signal({ type: 'leaving', to: 'tab' });
      } else if (isClick && target instanceof HTMLInputElement && target.type === 'file') {
        if (!target.isConnected) document.body.append(Object.assign(target, { hidden: true }));
      }
      return call(...args);
    };
    wrap(HTMLElement.prototype, 'click', click);
    wrap(EventTarget.prototype, 'dispatchEvent', click);
    wrap(HTMLInputElement.prototype, 'showPicker', (call, args, input) =>
      input instanceof HTMLInputElement && input.type === 'file' ? input.click() : call(...args),
    );
    for (const name of document.hasFocus() ? [] : ['focus', 'blur']) {
      wrap(HTMLElement.prototype, name, (call, args) => {
        signal({ type: 'focus', hasMoved: false });
        call(...args);
        signal({ type: 'focus', hasMoved: true });
      });
    }
    const relayClick = (event: Event): void => {
      event.preventDefault();
      event.composedPath()[0]?.dispatchEvent(new PointerEvent('click', event as PointerEvent));
    };
    addEventListener('genkan:click', relayClick, true);
    undo.push(() => removeEventListener('genkan:click', relayClick, true));
  }

  function start(): void {
    wrapPromise(window, 'fetch', 1);
    for (const name of ['json', 'text', 'blob', 'arrayBuffer']) wrapPromise(Response.prototype, name, 0);
    wrap(XMLHttpRequest.prototype, 'send', (call, args, self) => {
      const request = self as XMLHttpRequest;
      const depth = depthNow();
      call(...args);
      if (depth === undefined || request.readyState === request.DONE) return;
      const end = track(depth + 1);
      request.addEventListener('abort', () => end());
      request.addEventListener('loadend', () => end(request.status));
    });
    wrapScheduler('setTimeout', 'clearTimeout', false);
    wrapScheduler('requestAnimationFrame', 'cancelAnimationFrame', true);
    const queues: [object, string][] = [
      [MessagePort.prototype, 'postMessage'],
      [Reflect.get(window, 'scheduler') ?? {}, 'postTask'],
    ];
    for (const [owner, name] of queues) {
      wrap(owner, name, (call, args) => {
        if (depthNow() !== undefined) signal({ type: 'task' });
        return call(...args);
      });
    }
    // Its update would wait for a frame, which a background tab draws late, and the page takes no input until it ends.
    wrap(Document.prototype, 'startViewTransition', (call, args) => {
      const transition = call(...args) as ViewTransition;
      const depth = depthNow();
      if (depth === undefined) return transition;
      const end = track(depth + 1);
      transition.skipTransition();
      void Promise.allSettled([transition.ready, transition.updateCallbackDone]).then(() => end());
      return transition;
    });
    wrapElements();
    wrap(window, 'open', (call, args) => {
      // With noopener the result is null either way, and the activation that a popup needs is used up by the call.
      const wasActive = navigator.userActivation.isActive;
      const opened = call(...args);
      if (!/^_(?:self|top|parent)$/.test(`${args[1]}`))
        signal(opened || wasActive ? { type: 'leaving', to: 'tab' } : { type: 'blocked' });
      return opened;
    });
    for (const kind of ['alert', 'confirm', 'prompt']) {
      wrap(window, kind, (call, args) => {
        signal({ type: 'dialog', kind, message: String(args[0] ?? '') });
        return call(...args);
      });
    }
  }

  function stop(): void {
    for (const step of undo) step();
    [undo, requests, callbacks, cause, running] = [[], new Set(), new Map(), undefined, undefined];
  }

  function poll(): void {
    [cause, running] = [undefined, undefined];
    const state = { type: 'state', requests: requests.size, callbacks: callbacks.size } as const;
    // A background tab runs timers once a second and draws no frames, or one a second under the debugger. So what is
    // overdue is run from here.
    for (const [key, callback] of [...callbacks]) {
      const patience = document.hidden ? 0 : callback.isFrame ? LATE_FRAME_MS : LATE_TIMER_MS;
      if (!callbacks.has(key) || callback.due + patience > performance.now()) continue;
      callback.cancel();
      try {
        callback.run();
      } catch (error) {
        reportError(error);
      }
    }
    signal(state);
  }

  addEventListener(channel, (event) => {
    const command = (event as CustomEvent<ProbeCommand>).detail;
    if (command === 'poll') poll();
    else stop();
    if (command === 'start' || command === 'listen') start();
    if (command === 'start') cause = 0;
  });
}
