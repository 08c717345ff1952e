import { browserTool, GenkanError } from '@genkan/core';
import { type Dialog, debuggerService } from '../../debugger/debugger.js';
import { type Frame, pagesService, topFrame } from '../../frames/index.js';
import { implement, type Tool, type ToolContext } from '../../gate/tool.js';
import { TAB_NEEDS } from '../needs.js';
import { actedDocument } from './documents.js';
import { Settling } from './settling.js';

function openDialog({ kit, tab }: ToolContext): Dialog {
  if (!kit.policy().cdpMode) {
    const hint = 'Use user_ask, or ask the person to turn on cdpMode.';
    throw new GenkanError('TOOL_DISABLED', 'Answering a dialog needs cdpMode.', hint);
  }
  const dialog = kit.use(debuggerService).dialog(tab.id);
  if (dialog) return dialog;
  const hint = 'If the page shows one all the same, only the person can answer it: use user_ask.';
  throw new GenkanError('NOT_ACTIONABLE', `No dialog is known in tab ${tab.id}.`, hint);
}

/** Waits for what the page does with the answer. */
async function aftermath(context: ToolContext, settling: Settling, headline: string, dialog: Dialog): Promise<string> {
  const { kit, tab, signal, session } = context;
  let frame: Frame | undefined;
  try {
    if (dialog.type !== 'beforeunload') frame = topFrame(await kit.use(pagesService).open(tab, signal, session));
    const outcome = frame && (await settling.settle(frame));
    if (frame) actedDocument(kit, frame).release();
    return await settling.reply(headline, frame, outcome === 'unreached' ? undefined : outcome);
  } catch (thrown) {
    const { code, message, hint } = GenkanError.wrap(thrown);
    if (code === 'DIALOG_OPEN') return `${headline}\n${message} ${hint}`;
    signal.throwIfAborted();
    // The answer has been given, whatever became of the page.
    return settling.reply(headline, frame, undefined);
  }
}

const definition = browserTool('page_handle_dialog');

export const pageHandleDialog: Tool = implement<typeof definition.input, typeof definition.output, Dialog>(
  definition,
  (context) => {
    const { kit, session, tab, signal, input, plan: dialog } = context;
    const accept = input.action === 'accept';
    return kit.use(debuggerService).use(
      session,
      tab,
      async (cdp) => {
        if (openDialog(context) !== dialog) {
          throw new GenkanError(
            'DIALOG_OPEN',
            'Another dialog has replaced that one.',
            'Repeat the call to answer it.',
          );
        }
        const settling = new Settling(context);
        try {
          await cdp.send('Page.handleJavaScriptDialog', {
            accept,
            promptText: input.promptText ?? dialog.defaultPrompt,
          });
          return { text: await aftermath(context, settling, accept ? 'Accepted.' : 'Dismissed.', dialog) };
        } finally {
          settling.stop();
        }
      },
      signal,
    );
  },
  {
    ...TAB_NEEDS,
    inspect(context) {
      const { action, promptText } = context.input;
      const dialog = openDialog(context);
      const { type, message, origin = context.tab.origin } = dialog;
      // Dismissing reads nothing and agrees to nothing, so it also frees a tab from an unapproved frame's dialog.
      if (action === 'dismiss') return { effect: 'read', plan: dialog };
      if (dialog.origin === undefined && type !== 'alert') {
        throw new GenkanError('SITE_NOT_ALLOWED', 'The dialog has no web origin.', 'Dismiss it, or use user_ask.');
      }
      const target = `${type} ${JSON.stringify(message)}`;
      return { effect: 'commit', origin, target, text: promptText, plan: dialog };
    },
  },
);
