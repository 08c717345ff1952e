import { GenkanError } from '@genkan/core';
import { type Cdp, type CdpEvent, debuggerService } from '../../debugger/debugger.js';
import { topFrame } from '../../frames/index.js';
import type { ToolContext } from '../../gate/tool.js';
import { createQueue } from '../../tabs/queue.js';
import { type Encoded, encodeValue, extentOf } from './encode-value.js';

/** A value in the page, as the DevTools protocol describes it. */
export interface RemoteObject {
  type: string;
  subtype?: string;
  className?: string;
  value?: string | number | boolean | null;
  unserializableValue?: string;
  description?: string;
  objectId?: string;
}

export interface ExceptionDetails {
  text: string;
  exception?: RemoteObject;
  executionContextId?: number;
}

/** What came of running code in the page. */
export interface Evaluation {
  result: RemoteObject;
  exceptionDetails?: ExceptionDetails;
}

/** The JavaScript world of one frame. */
export interface World {
  id: number;
  /** Unlike `id`, it never comes to name a world of another document. */
  uniqueId: string;
  origin: string;
  auxData?: { isDefault?: boolean; frameId?: string };
}

/** The page's JavaScript, for the length of one call. */
export interface PageRuntime {
  cdp: Cdp;
  /** The page's own worlds in this process, each frame's included. */
  worlds: World[];
  /** The world of the document that was gated. */
  top: World;
  /** What Chrome replayed on connecting, which includes the console of this document so far. */
  events: CdpEvent[];
}

/** Chrome replays only when a domain is switched on, so calls on one attachment take turns. */
const turnsService = (): WeakMap<object, ReturnType<typeof createQueue>> => new WeakMap();

/** Runs `work` on the gated document. `Runtime` is on only meanwhile, because a page can tell, and is slower for it. */
export async function withRuntime<T>(context: ToolContext, work: (runtime: PageRuntime) => Promise<T>): Promise<T> {
  const { kit, session, signal, tab, page } = context;
  const debug = kit.use(debuggerService);

  async function connect(cdp: Cdp): Promise<T> {
    const events: CdpEvent[] = [];
    const stop = cdp.on((event) => void (event.sessionId ?? events.push(event)));
    const [{ frameTree }] = await Promise.all([
      cdp.send<{ frameTree: { frame: { id: string } } }>('Page.getFrameTree'),
      cdp.send('Runtime.enable'),
      cdp.send('Log.enable'),
    ]);
    // The engine answers only for the gated document, so the worlds that were listed before are that document's.
    await topFrame(page).call('check', {});
    stop();
    const worlds = events
      .filter(({ method }) => method === 'Runtime.executionContextCreated')
      .map(({ params }) => (params as { context: World }).context)
      .filter(({ auxData }) => auxData?.isDefault);
    const top = worlds.find(({ auxData }) => auxData?.frameId === frameTree.frame.id);
    if (!top) throw new GenkanError('EXECUTION_FAILED', 'The page has no JavaScript world.', 'Try page_reload.');
    return work({ cdp, worlds, top, events });
  }

  async function inTurn(cdp: Cdp): Promise<T> {
    signal.throwIfAborted();
    const interrupted = Promise.withResolvers<never>();
    const abort = (): void => interrupted.reject(signal.reason);
    signal.addEventListener('abort', abort);
    const stopDialogs = debug.onDialog(tab.id, () =>
      interrupted.reject(new GenkanError('DIALOG_OPEN', 'The page opened a dialog.', 'Use page_handle_dialog.')),
    );
    try {
      return await Promise.race([interrupted.promise, connect(cdp)]);
    } finally {
      stopDialogs();
      signal.removeEventListener('abort', abort);
      // A page that is blocked would not answer, and the next turn's commands queue behind these anyway.
      void Promise.allSettled([cdp.send('Runtime.disable'), cdp.send('Log.disable')]);
    }
  }

  // A page that a dialog blocks would never answer the debugger. The engine notices that, and says so.
  await topFrame(page).call('check', {});
  return debug.use(
    session,
    tab,
    (cdp) => {
      const turns = kit.use(turnsService);
      const queue = turns.get(cdp.attachment) ?? createQueue();
      turns.set(cdp.attachment, queue);
      return queue(() => inTurn(cdp));
    },
    signal,
  );
}

/** Copies a value out of the page. */
export async function copyValue(cdp: Cdp, remote: RemoteObject, maxValues?: number): Promise<Encoded> {
  const { type, objectId, value, unserializableValue, description = type } = remote;
  if (type === 'symbol') return ['note', description];
  if (!objectId) return value === undefined ? ['literal', unserializableValue ?? 'undefined'] : value;
  const { result, exceptionDetails } = await cdp.send<Evaluation>('Runtime.callFunctionOn', {
    objectId,
    functionDeclaration: String(encodeValue),
    arguments: [{ objectId }, { value: extentOf(maxValues) }],
    returnByValue: true,
    silent: true,
  });
  return exceptionDetails ? ['note', 'unreadable'] : (result.value as Encoded);
}

/** What was thrown, with its stack if it has one. */
export function thrownText({ exception, text }: ExceptionDetails): string {
  return exception?.description ?? String(exception?.value ?? text);
}
