import { GenkanError, webOrigin } from '@genkan/core';
import { refusals } from '@genkan/core/protocol';
import type { Kit, Session } from '../kit.js';
import { tabListeners } from '../tabs/listeners.js';
import { createQueue } from '../tabs/queue.js';
import { type Tab, tabsService } from '../tabs/tabs.js';

/** One event of the DevTools protocol. `sessionId` names a child target, such as a frame in another process. */
export interface CdpEvent {
  method: string;
  params: unknown;
  sessionId?: string;
}

/** The DevTools protocol on one tab. It works until the call that got it ends, or the debugger is let go. */
export interface Cdp {
  send<Result = unknown>(method: string, params?: Record<string, unknown>, sessionId?: string): Promise<Result>;
  /** @returns a function that removes the listener. It is also removed when the call ends. */
  on(listener: (event: CdpEvent) => void): () => void;
  /** The same object for as long as the debugger stays attached. Key a `WeakMap` by it to set something up once. */
  readonly attachment: object;
}

/** A JavaScript dialog. Its text is content of `origin`, which may be a frame's and may be unapproved. */
export interface Dialog {
  type: 'alert' | 'confirm' | 'prompt' | 'beforeunload';
  origin: string | undefined;
  message: string;
  defaultPrompt: string;
}

/** The one owner of `chrome.debugger`. Nothing else attaches or detaches. */
export interface Debugger {
  /**
   * Runs `work` with the debugger on a tab whose origin is approved. Under `cdpMode` it stays attached until idle, with
   * `Page` enabled and focus emulated. Otherwise it is detached before this resolves. Pass the call's `signal`, or a
   * command that the page never answers keeps it attached.
   * @throws `SITE_NOT_ALLOWED`, or an error that `ifRefused` takes.
   */
  use<T>(
    session: Session,
    tab: Pick<Tab, 'id' | 'origin'>,
    work: (cdp: Cdp) => Promise<T>,
    signal?: AbortSignal,
  ): Promise<T>;
  isAttached(tabId: number): boolean;
  /** The tab's open dialog. It is known only under `cdpMode`, and only if it opened while attached. */
  dialog(tabId: number): Dialog | undefined;
  /** @returns a function that removes the listener. */
  onDialog(tabId: number, listener: (dialog: Dialog) => void): () => void;
}

interface Attachment {
  readonly tabId: number;
  readonly sessions: Set<string>;
  /** Made under `cdpMode`, so it outlives its calls. */
  readonly held: boolean;
  readonly attached: Promise<void>;
  origin: string | undefined;
  calls: number;
  idle?: ReturnType<typeof setTimeout>;
  dialog?: Dialog;
}

/** Long enough to span a model's turn, so that the debugging bar does not come and go between calls. */
const IDLE_MS = 30_000;
/** A page that already shows a dialog answers nothing, and its caller has to find that out. */
const SET_UP_MS = 500;

class AttachRefusal extends GenkanError {
  constructor(cause: unknown) {
    super(
      'EXECUTION_FAILED',
      `Chrome refused the debugger on this tab: ${GenkanError.wrap(cause).message}`,
      "Another extension's frame or a browser policy can cause this. page_snapshot and page_text work without it.",
    );
  }
}

/**
 * For the `catch` of `use`: does `instead` if Chrome refused the debugger, in which case nothing reached the page. Once
 * another extension has put a frame in the page, it is the first command of a kept attachment that Chrome refuses.
 */
export const ifRefused =
  <T>(instead: () => Promise<T>) =>
  (error: unknown): Promise<T> => {
    const isLate = error instanceof Error && error.message.startsWith('Cannot access a chrome-extension:// URL');
    if (error instanceof AttachRefusal || isLate) return instead();
    throw error;
  };

const notApproved = (origin: string | undefined): GenkanError =>
  new GenkanError(
    'SITE_NOT_ALLOWED',
    `The tab is on ${origin ?? 'a page with no web origin'}, which is not approved.`,
    'Repeat the call to ask the person.',
  );

/** Chrome gives a protocol error's whole JSON as its message. */
function rethrowPlainly(error: Error): never {
  throw error.message.startsWith('{') ? new Error(JSON.parse(error.message).message, { cause: error }) : error;
}

function within<T>(ms: number, work: Promise<T>): Promise<T | undefined> {
  return Promise.race([work, new Promise<undefined>((resolve) => setTimeout(resolve, ms))]);
}

async function setUp(tabId: number): Promise<void> {
  const commands = Promise.allSettled([
    chrome.debugger.sendCommand({ tabId }, 'Page.enable'),
    // Without it, a background tab takes seconds to acknowledge input, and its timers and frames are throttled.
    chrome.debugger.sendCommand({ tabId }, 'Emulation.setFocusEmulationEnabled', { enabled: true }),
  ]);
  if (!(await within(SET_UP_MS, commands))) return;
  // A page that loaded in the background has never been drawn, and Chrome drops all input until it has been.
  const drawn = chrome.debugger.sendCommand({ tabId }, 'Runtime.evaluate', {
    expression: 'new Promise((drawn) => requestAnimationFrame(() => requestAnimationFrame(drawn)))',
    awaitPromise: true,
    silent: true,
  });
  await within(SET_UP_MS, Promise.allSettled([drawn]));
}

/** The service that attaches the debugger late and lets it go early. It needs the `debugger` permission. */
export function debuggerService(kit: Kit): Debugger {
  const attachments = new Map<number, Attachment>();
  const events = tabListeners<CdpEvent>();
  const dialogs = tabListeners<Dialog>();
  // Every attach and detach takes its turn, so a revocation that awaits its own turn has outlasted all before it.
  const inTurn = createQueue();
  const isCurrent = (attachment: Attachment): boolean => attachments.get(attachment.tabId) === attachment;
  const detach = (tabId: number): Promise<void> => chrome.debugger.detach({ tabId }).catch(() => {});

  function forget(attachment: Attachment): void {
    clearTimeout(attachment.idle);
    if (isCurrent(attachment)) attachments.delete(attachment.tabId);
  }

  async function letGo(which: (attachment: Attachment) => boolean): Promise<void> {
    const going = [...attachments.values()].filter(which);
    going.forEach(forget);
    await inTurn(() => Promise.all(going.map(({ tabId }) => detach(tabId))));
  }

  function attach({ id: tabId, origin }: Pick<Tab, 'id' | 'origin'>): Attachment {
    const held = kit.policy().cdpMode;
    const attached = inTurn(() =>
      chrome.debugger.attach({ tabId }, '1.3').catch((error: unknown) => {
        throw new AttachRefusal(error);
      }),
    ).then(async () => {
      // The debugger ignores host permissions, and the tab may have moved since it was gated.
      attachment.origin = webOrigin((await chrome.tabs.get(tabId)).url);
      if (!kit.levelOf(attachment.origin)) throw notApproved(attachment.origin);
      if (!isCurrent(attachment)) return;
      // Chrome then also reports a crash that came before the attachment. The next command meets any failure again.
      chrome.debugger.sendCommand({ tabId }, 'Inspector.enable').catch(() => {});
      if (held) await setUp(tabId);
    });
    const attachment: Attachment = { tabId, origin, held, attached, sessions: new Set(), calls: 0 };
    attachments.set(tabId, attachment);
    return attachment;
  }

  function letGoWhenIdle(attachment: Attachment): void {
    clearTimeout(attachment.idle);
    // An open dialog can be answered only by the attachment that saw it open.
    if (attachment.calls > 0 || attachment.dialog || !isCurrent(attachment)) return;
    attachment.idle = setTimeout(() => letGo((other) => other === attachment), IDLE_MS);
  }

  chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, params) => {
    const attachment = attachments.get(tabId);
    if (!attachment) return;
    if (method === 'Page.javascriptDialogOpening') {
      const { type, url, message, defaultPrompt = '' } = params as unknown as Dialog & { url: string };
      attachment.dialog = { type, origin: webOrigin(url), message, defaultPrompt };
      letGoWhenIdle(attachment);
      dialogs.emit(tabId, attachment.dialog);
    } else if (method === 'Page.javascriptDialogClosed') {
      attachment.dialog = undefined;
      letGoWhenIdle(attachment);
    } else if (method === 'Inspector.targetCrashed' && sessionId === undefined) {
      // Commands to a crashed page stay unanswered until the debugger is let go.
      void letGo((other) => other === attachment);
    }
    events.emit(tabId, { method, params, sessionId });
  });
  chrome.debugger.onDetach.addListener(({ tabId = -1 }) => {
    const attachment = attachments.get(tabId);
    if (attachment) forget(attachment);
  });

  const isAllowed = ({ origin, held }: Attachment): boolean =>
    kit.levelOf(origin) !== undefined && held === kit.policy().cdpMode;
  // Unlike `webNavigation`, this also tells of error pages and of `blob:` addresses.
  chrome.tabs.onUpdated.addListener((tabId, { url }) => {
    const attachment = attachments.get(tabId);
    if (!attachment || url === undefined) return;
    attachment.origin = webOrigin(url);
    if (!isAllowed(attachment)) void letGo((other) => other === attachment);
  });

  kit.on('sessionClosed', (sessionId) => letGo(({ sessions }) => sessions.has(sessionId)));
  kit.on('halted', () => letGo(() => true));
  kit.on('trustChanged', () => letGo((attachment) => !isAllowed(attachment)));
  kit.use(tabsService).onChange(async (taken) => {
    if (taken.length > 0) await letGo(({ tabId }) => taken.includes(tabId));
  });
  // An attachment outlives the worker that made it. Detaching affects only this extension's own.
  void inTurn(async () => {
    const targets = await chrome.debugger.getTargets();
    await Promise.all(targets.map(({ attached, tabId }) => attached && tabId !== undefined && detach(tabId)));
  });

  return {
    isAttached: (tabId) => attachments.has(tabId),
    dialog: (tabId) => attachments.get(tabId)?.dialog,
    onDialog: dialogs.add,

    async use(session, tab, work, signal) {
      signal?.throwIfAborted();
      if (!kit.isLive()) throw refusals.killed();
      if (!kit.levelOf(tab.origin)) throw notApproved(tab.origin);
      // A call that was still under way when its session closed must not attach again.
      if (kit.use(tabsService).currentOf(session.id) === undefined) throw refusals.cancelled();
      const attachment = attachments.get(tab.id) ?? attach(tab);
      attachment.sessions.add(session.id);
      attachment.calls++;
      clearTimeout(attachment.idle);
      const removers: (() => void)[] = [];
      const cdp: Cdp = {
        attachment,
        async send<Result>(method: string, params?: Record<string, unknown>, sessionId?: string) {
          if (isCurrent(attachment)) {
            return (await chrome.debugger
              .sendCommand({ tabId: tab.id, sessionId }, method, params)
              .catch(rethrowPlainly)) as Result;
          }
          throw new GenkanError(
            'EXECUTION_FAILED',
            'The debugger was detached during the call.',
            'It may have acted already, so look before you repeat it.',
          );
        },
        on(listener) {
          const remove = events.add(tab.id, listener);
          removers.push(remove);
          return remove;
        },
      };

      const aborted = new Promise<never>((_, reject) => {
        const abort = (): void => reject(signal?.reason);
        signal?.addEventListener('abort', abort);
        removers.push(() => signal?.removeEventListener('abort', abort));
      });
      let keep = false;
      try {
        await Promise.race([aborted, attachment.attached]);
        keep = attachment.held;
        return await Promise.race([aborted, work(cdp)]);
      } finally {
        for (const remove of removers) remove();
        attachment.calls--;
        if (keep) letGoWhenIdle(attachment);
        else if (attachment.calls === 0) await letGo((other) => other === attachment);
      }
    },
  };
}
