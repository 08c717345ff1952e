import type { PageScript, PageScriptApi, ScriptResponse, ScriptTool, ScriptValues } from '../define.js';
import type { Codec } from './codec.js';
import type { Rpc } from './rpc.js';

/** What a wrapper has built by the time that it starts its script. */
export interface Shim {
  rpc: Rpc;
  codec: Codec;
  values: ScriptValues;
}

/**
 * Runs a script at its time, and serves its tools. It is sent as source text, and always starts at `document_start`, so
 * that the built-ins which it captures are not yet the page's.
 */
export function startScript(
  { rpc, codec, values }: Shim,
  { runAt, startMs }: { runAt: PageScript['runAt']; startMs: number },
  run: PageScript['run'],
): void {
  const { create, setPrototypeOf, getOwnPropertyDescriptor, values: valuesOf } = Object;
  const { apply } = Reflect;
  const { parse } = JSON;
  const Later = Promise;
  const Controller = AbortController;
  const startTimer = setTimeout;
  const { abort } = Controller.prototype;
  const { addEventListener: listen, removeEventListener: unlisten } = EventTarget.prototype;
  const signalOf = getOwnPropertyDescriptor(Controller.prototype, 'signal')?.get as () => AbortSignal;
  const isToolName = RegExp.prototype.exec.bind(/^[\w.-]{1,128}$/);

  const tools: Record<string, ScriptTool & { revision: number }> = create(null);
  const running: Record<number, AbortController> = create(null);
  const listings: Record<number, true> = create(null);
  let lastRevision = 0;
  let hasRun = false;

  const offerTool: PageScriptApi['offerTool'] = (offered) => {
    const tool = { __proto__: null, ...offered, revision: ++lastRevision };
    const { name, description } = tool;
    if (typeof name !== 'string' || !isToolName(name) || typeof description !== 'string' || !tool.run) {
      const hint = 'Give it a description, a run function, and a name of letters, digits, _, . and -.';
      throw rpc.refusal('INVALID_ARGUMENT', 'The tool is wrongly defined.', hint);
    }
    tools[name] = tool;
    return () => void (tools[name] === tool && delete tools[name]);
  };

  const fetch: PageScriptApi['fetch'] = (url, options) =>
    new Later((resolve, reject) => {
      const { signal, ...request } = setPrototypeOf({ ...options }, null) as NonNullable<typeof options>;
      if (signal?.aborted) throw rpc.refusal('CANCELLED', 'The call was cancelled.', 'Nothing was sent.');
      const onAbort = (): void => cancel();
      if (signal) apply(listen, signal, ['abort', onAbort]);
      const cancel = rpc.call('fetch', { ...request, url: `${url}` }, (error, response) => {
        if (signal) apply(unlisten, signal, ['abort', onAbort]);
        // With no prototype, the response cannot be handed to a `then` that the page put on every object.
        if (error) reject(error);
        else resolve(setPrototypeOf(response, null) as ScriptResponse);
      });
    });

  function list(id: number): void {
    if (!(id in listings)) return;
    delete listings[id];
    rpc.answer(id, true, codec.encode(valuesOf(tools), true));
  }

  function stop(id: number): void {
    const controller = running[id];
    delete running[id];
    if (controller) apply(abort, controller, []);
  }

  function stopAll(): void {
    for (const id in running) stop(+id);
  }

  rpc.on('list', ({ id }) => {
    listings[id] = true;
    if (hasRun) list(id);
    else startTimer(() => list(id), startMs);
  });
  rpc.on('invoke', async ({ id, name, revision, args }) => {
    const tool = tools[name];
    if (tool?.revision !== revision) return rpc.answer(id, false, '"The tool has changed, and did not run."');
    const controller = new Controller();
    running[id] = controller;
    try {
      const result = await tool.run(parse(args), { signal: apply(signalOf, controller, []) });
      if (id in running) rpc.answer(id, true, codec.encode(result, true));
    } catch (error) {
      const message = (error as Error | undefined)?.message ?? error;
      if (id in running) rpc.answer(id, false, codec.encode(message, true));
    } finally {
      delete running[id];
    }
  });
  rpc.on('abort', ({ id }) => stop(id));
  rpc.on('down', stopAll);
  rpc.on('refused', stopAll);

  async function begin(): Promise<void> {
    try {
      await run({ offerTool, values, fetch });
    } finally {
      hasRun = true;
      for (const id in listings) list(+id);
    }
  }

  if (runAt === 'document_start') void begin();
  else if (runAt === 'document_end') addEventListener('DOMContentLoaded', begin, { once: true, capture: true });
  else addEventListener('load', begin, { once: true });
}
