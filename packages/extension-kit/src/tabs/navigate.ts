import { GenkanError } from '@genkan/core';
import { debuggerService } from '../debugger/debugger.js';
import type { Kit, Session } from '../kit.js';
import { type PageView, pageLine, showPage, showUrl } from './describe.js';
import { wakeTab } from './focus.js';
import { type Tab, tabNotFound, tabsService } from './tabs.js';
import { isEmptyStatus, loadNote, watchTab } from './watch.js';

/** Where a tab ended up, and the reply that says so. */
export interface Landing extends PageView {
  tabId: number;
  text: string;
}

/** What moving a tab needs of a tool's context. */
export interface MoveContext {
  readonly kit: Kit;
  readonly session: Session;
  readonly signal: AbortSignal;
}

/** One way to move a tab. */
export interface Move {
  start(): Promise<unknown>;
  /** The address asked for. The reply leaves it out if that is where the tab landed. */
  url?: string;
  /** Whether a change of address within the document is this move. The old page may be making such changes too. */
  isInPage?(url: string): boolean;
  /** How long Chrome may take to begin, and the refusal if it does not. */
  unstarted?: { ms: number; error(): GenkanError };
}

const heldByPage = {
  ms: 5000,
  error: () =>
    new GenkanError(
      'DIALOG_OPEN',
      'The tab has not moved. Chrome may be asking the person whether to leave the page, or to send a form again.',
      'Use user_ask, or tab_open for a new tab.',
    ),
};

/**
 * Moves a tab and waits until its page can be read. The caller has gated the move.
 * @throws `SITE_NOT_ALLOWED` if it was stopped on its way to an unapproved origin, `EXECUTION_FAILED` on a network error,
 * `TAB_OWNED` while the person is using it.
 */
export async function moveTab({ kit, signal }: MoveContext, tab: Tab, move: Move): Promise<Landing> {
  const { ms, error } = move.unstarted ?? heldByPage;
  const dialog = () => kit.use(debuggerService).dialog(tab.id);
  const watch = watchTab(kit, tab);
  try {
    signal.throwIfAborted();
    kit.use(tabsService).requireUnlent(tab.id);
    if (tab.frozen) await wakeTab(tab.id);
    await move.start();
    // Woken any sooner, it would load its old page.
    if (tab.discarded) await wakeTab(tab.id);
    const hasBegun = (): boolean => {
      const { outcome } = watch.progress;
      return watch.navigated || (outcome?.type === 'moved' && move.isInPage?.(outcome.url) === true);
    };
    if (!(await watch.until(() => hasBegun() || dialog()?.type === 'beforeunload', signal, ms))) throw error();
    await watch.readable(signal);

    const { outcome, parsing } = watch.progress;
    if (watch.blocked) throw watch.blocked;
    if (outcome?.type === 'closed') throw tabNotFound(tab.id);
    if (outcome?.type === 'failed') {
      throw new GenkanError(
        'EXECUTION_FAILED',
        `${showUrl(kit, outcome.url)} did not load in tab ${tab.id}: ${outcome.error}${loadNote(watch.status, false)}.`,
        watch.status === 401 ? 'Use user_ask for the sign-in.' : 'Check the address, or try page_reload.',
      );
    }
    if (!outcome) {
      throw new GenkanError('DIALOG_OPEN', 'The page asks before it is left.', 'Answer with page_handle_dialog.');
    }

    const [now, side] = await Promise.all([chrome.tabs.get(tab.id), watch.sideLines(signal)]);
    const page = showPage(kit, now);
    const lines = [...side, ...(dialog() ? ['A dialog is open: use page_handle_dialog.'] : [])];
    if (outcome.type !== 'aborted') {
      const isAsAsked = now.url === move.url && page.title !== undefined;
      lines.unshift((isAsAsked ? JSON.stringify(page.title) : pageLine(page)) + loadNote(watch.status, !!parsing));
    } else if (side.length === 0) {
      if (!isEmptyStatus(watch.status)) {
        throw new GenkanError('EXECUTION_FAILED', 'The navigation was cancelled.', 'Look at the tab, then try again.');
      }
      lines.unshift(`HTTP ${watch.status}: no content, so the page stays.`);
    }
    return { tabId: tab.id, ...page, text: lines.join('\n') };
  } finally {
    watch.stop();
  }
}

/** Sends a tab to an address whose origin the caller has gated. */
export function navigate(context: MoveContext, tab: Tab, url: string): Promise<Landing> {
  return moveTab(context, tab, {
    url,
    isInPage: (now) => now === url && url.includes('#'),
    start: () => chrome.tabs.update(tab.id, { url }),
  });
}

/** Opens an address whose origin the caller has gated in a new background tab. The reply starts with the tab's id. */
export async function openTab(context: MoveContext, url: string): Promise<Landing> {
  const tabs = context.kit.use(tabsService);
  context.signal.throwIfAborted();
  const tab = await tabs.create(context.session);
  // Had the session ended meanwhile, nothing would ever release this tab.
  if (context.signal.aborted) await tabs.close(context.session, tab.id);
  const landing = await navigate(context, tab, url);
  return { ...landing, text: `${tab.id} ${landing.text}` };
}

/** Whether the tab shows one of Chrome's error pages, in which nothing can run. */
export async function showsErrorPage(tabId: number): Promise<boolean> {
  return (await chrome.webNavigation.getFrame({ tabId, frameId: 0 }))?.errorOccurred ?? false;
}
