import { GenkanError, LIMITS } from '@genkan/core';
import { type Cdp, debuggerService } from '../debugger/debugger.js';
import type { Kit, Session } from '../kit.js';
import { quote } from '../page/visible.js';
import { wakeTab } from '../tabs/focus.js';
import type { Tab } from '../tabs/tabs.js';

/** The tool call on whose behalf a page is asked. */
export interface Caller {
  readonly kit: Kit;
  readonly session: Session;
  readonly tab: Tab;
  readonly signal: AbortSignal;
}

/** What is known of a page's thread. */
export interface Thread {
  /** How long it has not answered, in ms. */
  silence(): number;
  readonly isPrinting?: boolean;
}

const TICK_MS = 100;
/** How long a page is silent before it is probed. */
const SUSPECT_MS = 500;
/** Under `cdpMode`, attaching to a silent page takes that long by itself. */
const SUSPECT_BEFORE_ATTACH_MS = 100;
const PROBE_MS = 80;
const PROBE_AGAIN_MS = 3000;

const after = <T>(ms: number, value: T): Promise<T> => new Promise((resolve) => setTimeout(resolve, ms, value));

const forPerson = (message: string): GenkanError =>
  new GenkanError('DIALOG_OPEN', message, 'Only the person can answer it: use user_ask.');

function dialogOpen({ kit, tab }: Caller): GenkanError {
  const dialog = kit.use(debuggerService).dialog(tab.id);
  if (!dialog) return forPerson(`A dialog is open in tab ${tab.id}.`);
  const message =
    kit.levelOf(dialog.origin) && dialog.message.length <= LIMITS.dialogRefusalChars
      ? `: ${quote(dialog.message)}`
      : '';
  const hint = 'Answer it with page_handle_dialog.';
  return new GenkanError('DIALOG_OPEN', `A dialog (${dialog.type}) is open in tab ${tab.id}${message}.`, hint);
}

/**
 * Tells a dialog that the debugger did not see open from a page that is only busy. Both leave the page's thread silent.
 * But while a dialog is up Chrome drops input and says so at once, whereas a busy page keeps it waiting.
 */
async function isBehindDialog({ kit, session, tab, signal }: Caller): Promise<boolean> {
  const { active, frozen } = await chrome.tabs.get(tab.id);
  // It may have been frozen since the call began.
  if (frozen) await wakeTab(tab.id);
  // Chrome lets no dialog block a background tab.
  if (!active) return false;
  const probe = async (cdp: Cdp): Promise<boolean> => {
    const isAnswered = (command: Promise<unknown>): Promise<boolean> =>
      Promise.race([command.then(Boolean, () => true), after(PROBE_MS, false)]);
    const input = (): Promise<unknown> => cdp.send('Input.dispatchKeyEvent', { type: 'keyUp', key: 'Unidentified' });
    if (await isAnswered(cdp.send('Runtime.getIsolateId'))) return false;
    return (await isAnswered(input())) && !(await isAnswered(cdp.send('Runtime.getIsolateId')));
  };
  return kit.use(debuggerService).use(session, tab, probe, signal);
}

/** Starts something that needs the page's thread, and gives up when the caller does or a dialog is in the way. */
export async function watched<T>(caller: Caller, start: () => Promise<T>, thread: Thread): Promise<T> {
  const { kit, tab, signal } = caller;
  const chromeDebugger = kit.use(debuggerService);
  signal.throwIfAborted();
  if (chromeDebugger.dialog(tab.id)) throw dialogOpen(caller);

  const { promise, resolve, reject } = Promise.withResolvers<T>();
  const suspectMs = kit.policy().cdpMode && !chromeDebugger.isAttached(tab.id) ? SUSPECT_BEFORE_ATTACH_MS : SUSPECT_MS;
  let probeAt = 0;
  const ticks = setInterval(async () => {
    if (thread.silence() < suspectMs || performance.now() < probeAt) return;
    if (thread.isPrinting) return reject(forPerson(`The page in tab ${tab.id} has opened the print dialog.`));
    probeAt = performance.now() + PROBE_AGAIN_MS;
    // Where Chrome refuses the debugger, the call's deadline is what is left.
    const isBlocked = await isBehindDialog(caller).catch(() => false);
    if (isBlocked && thread.silence() >= suspectMs) reject(dialogOpen(caller));
  }, TICK_MS);
  const onAbort = (): void => reject(signal.reason);
  const stopListening = chromeDebugger.onDialog(tab.id, () => reject(dialogOpen(caller)));
  signal.addEventListener('abort', onAbort);
  try {
    start().then(resolve, reject);
    return await promise;
  } finally {
    clearInterval(ticks);
    stopListening();
    signal.removeEventListener('abort', onAbort);
  }
}
