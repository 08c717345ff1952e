import { GenkanError } from '@genkan/core';
import { type Cdp, debuggerService, ifRefused } from '../../debugger/debugger.js';
import { whileDrawing } from '../../debugger/drawing.js';
import { type Frame, PageGone, topFrame } from '../../frames/index.js';
import type { ToolContext } from '../../gate/tool.js';
import type { Action, Outcome } from '../../page/act/actions.js';
import type { ActParams } from '../../page/act/index.js';
import { actedDocument } from './documents.js';
import { finishStep } from './gestures.js';
import { Settling } from './settling.js';
import type { Plan } from './target.js';

const HEADLINES: Record<Action['kind'], string> = {
  click: 'Clicked.',
  hover: 'Hovering.',
  fill: 'Filled.',
  press: 'Pressed.',
  select: 'Selected.',
  option: 'Selected.',
  drag: 'Dragged.',
  scroll: 'Scrolled.',
  upload: 'Attached.',
};

const UNSEEN = 'The input was sent, but the page went away before it was seen to arrive.';

/** What an upload adds to its plan. */
export interface Extras {
  file?: ActParams['file'];
  /** Runs in the tab's turn, before the first step. */
  before?(): Promise<void>;
}

/** Hears of a dialog from the page itself, since without the debugger Chrome does not tell its text. */
function listenForDialog({ documentId }: Frame): { text(): string | undefined; stop(): void } {
  let text: string | undefined;
  const listener = (message: { dialog?: unknown } | null, sender: chrome.runtime.MessageSender): undefined => {
    if (sender.documentId === documentId && typeof message?.dialog === 'string') text = message.dialog;
  };
  chrome.runtime.onMessage.addListener(listener);
  return { text: () => text, stop: () => chrome.runtime.onMessage.removeListener(listener) };
}

function quietNote(kind: Action['kind'], trusted: boolean): string {
  if (kind !== 'click' && kind !== 'hover' && kind !== 'drag') return '';
  return trusted ? ' Nothing changed.' : ' Nothing changed; some pages react only to real input (cdpMode).';
}

async function runSteps(context: ToolContext, plan: Plan, extras: Extras, cdp: Cdp | undefined): Promise<string> {
  const { frame, action, steps = [] } = plan;
  const document = actedDocument(context.kit, frame);
  const common = { channel: document.channel, trusted: !!cdp, file: extras.file };
  const settling = new Settling(context);
  const dialog = cdp ? undefined : listenForDialog(frame);
  let isSuspended = false;
  let done = 0;
  const unfinished = (): string =>
    done <= steps.length ? ` It stopped after step ${done} of ${steps.length + 1}.` : '';
  try {
    let outcome: Outcome | undefined;
    let onlyFocused: boolean | undefined;
    let wasSentFromHere = false;
    for (const step of [action, ...steps]) {
      const isFirst = done === 0;
      const binding = isFirst ? plan.finding?.binding : undefined;
      if (!frame.link.isOpen) throw new PageGone();
      done++;
      const { mayHaveFrames } = frame.link;
      const begun = frame.call('act', { ...common, action: step, isFirst, binding, mayHaveFrames }).then((answer) => {
        if (answer.secret && step.kind === 'fill') context.kit.keepSecret(step.value);
        onlyFocused = answer.focusOnly;
        wasSentFromHere = answer.gesture !== undefined;
        return answer;
      });
      outcome = await finishStep(settling, frame, cdp, begun);
      if (!outcome || outcome.expects === 'navigation') break;
    }
    if (!outcome && wasSentFromHere && (await settling.hasVanished(frame)))
      return await settling.reply(UNSEEN + unfinished(), frame, outcome);
    const headline = outcome?.headline ?? HEADLINES[action.kind];
    const isQuiet = outcome?.quiet && headline === HEADLINES[action.kind] && !onlyFocused;
    const reply = await settling.reply(headline + unfinished(), frame, outcome);
    // The browser may have seen a tab open or a download begin, where the page saw nothing.
    return isQuiet && reply === headline ? reply + quietNote(action.kind, !!cdp) : reply;
  } catch (thrown) {
    const { code, message, hint } = GenkanError.wrap(thrown);
    if (thrown instanceof PageGone && done > 0) {
      throw new GenkanError(code, message, 'It may have acted already, so look before you repeat it.');
    }
    if (code !== 'DIALOG_OPEN') {
      throw done > 1 ? new GenkanError(code, `At step ${done} of ${steps.length + 1}: ${message}`, hint) : thrown;
    }
    // The page goes on following the action, so that answering the dialog can report what came of it.
    isSuspended = true;
    const isAnswerable = context.kit.use(debuggerService).dialog(context.tab.id) !== undefined;
    if (isAnswerable) return `${HEADLINES[action.kind]}${unfinished()}\n${message} ${hint}`;
    const text = dialog?.text();
    throw text ? new GenkanError(code, `The action opened a dialog: ${text}.`, hint) : thrown;
  } finally {
    settling.stop();
    dialog?.stop();
    if (!isSuspended) document.release();
  }
}

/** Chrome delivers scroll events, and moves that no press follows, only with a frame. */
const needsFrames = ({ kind }: Action): boolean => kind === 'scroll' || kind === 'hover' || kind === 'drag';

async function onBackEnd(context: ToolContext, plan: Plan, extras: Extras): Promise<string> {
  const { kit, session, tab, signal } = context;
  const ready = Promise.all([actedDocument(kit, plan.frame).prepare(plan.frame), extras.before?.()]);
  const run = async (cdp?: Cdp): Promise<string> => {
    await ready;
    const work = (): Promise<string> => runSteps(context, plan, extras, cdp);
    return cdp && needsFrames(plan.action) ? whileDrawing(cdp, work) : work();
  };
  // Scrolling needs no input, so it does not put the debugging bar on one of the person's tabs.
  if (!kit.policy().cdpMode || (plan.action.kind === 'scroll' && !tab.owned)) return run();
  ready.catch(() => {});
  return kit
    .use(debuggerService)
    .use(session, tab, run, signal)
    .catch(
      ifRefused(async () => {
        await actedDocument(kit, plan.frame).prepare(plan.frame);
        return `${await run()}\nChrome refused the debugger on this tab, so DOM events were used.`;
      }),
    );
}

/** Carries out a plan on the best back end that is allowed, waits for the page to settle, and gives the reply. */
export async function perform(context: ToolContext & { plan: Plan }, extras: Extras = {}): Promise<{ text: string }> {
  const { inTurn } = actedDocument(context.kit, topFrame(context.page));
  return { text: await inTurn(() => onBackEnd(context, context.plan, extras)) };
}
