import { browserTool, GenkanError, LIMITS, maskText } from '@genkan/core';
import * as z from 'zod';
import { offscreenService } from '../connection/wake.js';
import { implement, type RunContext, type Tool } from '../gate/tool.js';
import { cut } from '../tabs/describe.js';
import type { Encoded } from '../tools/inspecting/encode-value.js';
import { formatValue } from '../tools/inspecting/format-value.js';
import type { FromScript, RunRequest, ToScript } from './protocol.js';

const encoded: z.ZodType<Encoded> = z.lazy(() =>
  z.union([
    z.string(),
    z.number(),
    z.boolean(),
    z.null(),
    z.tuple([z.literal('array'), z.array(encoded)]),
    z.tuple([z.literal('object'), z.array(z.tuple([z.string(), encoded]))]),
    z.tuple([z.enum(['literal', 'note']), z.string()]),
  ]),
);

const fromScript: z.ZodType<FromScript> = z.discriminatedUnion('type', [
  z.strictObject({ type: z.literal('ready') }),
  z.strictObject({ type: z.literal('call'), id: z.int(), tool: z.string(), args: z.unknown().optional() }),
  z.strictObject({ type: z.literal('log'), values: z.array(encoded) }),
  z.strictObject({ type: z.literal('return'), value: encoded }),
  z.strictObject({
    type: z.literal('throw'),
    message: z.string(),
    call: z.int().optional(),
    syntax: z.boolean().optional(),
  }),
]);

/** One run of the agent's code, from the service worker's side. */
class ScriptRun {
  readonly #context: RunContext<{ code: string }>;
  readonly #port: chrome.runtime.Port;
  readonly #outcome = Promise.withResolvers<string>();
  /** Ends the calls that the script leaves in flight. */
  readonly #ended = new AbortController();
  readonly #refusals = new Map<number, GenkanError>();
  readonly #log: string[] = [];
  #started = false;
  #calls = 0;

  constructor(context: RunContext<{ code: string }>, port: chrome.runtime.Port) {
    this.#port = port;
    this.#context = context;
  }

  async result(): Promise<string> {
    const { signal } = this.#context;
    const { promise, reject } = this.#outcome;
    const lost = (): void =>
      reject(
        new GenkanError(
          'EXECUTION_FAILED',
          `The sandbox ${this.#started ? 'ended' : 'did not start'}.`,
          this.#progress(),
        ),
      );
    const readiness = setTimeout(() => this.#started || lost(), LIMITS.scriptStartMs);
    signal.addEventListener('abort', () => reject(signal.reason), { signal: this.#ended.signal });
    this.#port.onDisconnect.addListener(lost);
    this.#port.onMessage.addListener((text: string | null) => void this.#receive(text).catch(reject));
    try {
      signal.throwIfAborted();
      return [await promise, ...this.#log].join('\n');
    } finally {
      clearTimeout(readiness);
      this.#ended.abort();
      this.#port.disconnect();
    }
  }

  async #receive(text: string | null): Promise<void> {
    if (text === null)
      throw new GenkanError(
        'TOO_LARGE',
        `The script sent more than ${LIMITS.scriptMessageChars} characters at once.`,
        `Return less. ${this.#progress()}`,
      );
    const message = fromScript.parse(JSON.parse(text));
    switch (message.type) {
      case 'ready':
        if (!this.#started)
          this.#send({ type: 'start', code: this.#context.input.code, tools: this.#context.toolNames() });
        this.#started = true;
        return;
      case 'call':
        return this.#call(message);
      case 'log':
        return this.#note(message.values);
      case 'return':
        return this.#outcome.resolve(this.#format(message.value));
      case 'throw':
        throw this.#uncaught(message);
    }
  }

  async #call({ id, tool, args }: Extract<FromScript, { type: 'call' }>): Promise<void> {
    if (this.#calls === LIMITS.scriptCalls) {
      throw new GenkanError(
        'RATE_LIMITED',
        `The script wants more than ${LIMITS.scriptCalls} calls.`,
        `Split the work. ${this.#progress()}`,
      );
    }
    this.#calls++;
    try {
      this.#send({ type: 'result', id, ...(await this.#context.call({ tool, args }, this.#ended.signal)) });
    } catch (thrown) {
      const error = GenkanError.wrap(thrown);
      this.#refusals.set(id, error);
      this.#send({ type: 'refusal', id, error: error.toJSON() });
    }
  }

  #note(values: Encoded[]): void {
    if (this.#log.length > LIMITS.scriptLogLines) return;
    const line = cut(values.map((value) => this.#format(value)).join(' '), LIMITS.quotedChars);
    this.#log.push(this.#log.length < LIMITS.scriptLogLines ? `console: ${line}` : '(more console lines left out)');
  }

  /** The code of a refusal comes from the worker's own record of it, so a script cannot make one up. */
  #uncaught({ message, call, syntax }: Extract<FromScript, { type: 'throw' }>): GenkanError {
    const refusal = call === undefined ? undefined : this.#refusals.get(call);
    if (refusal) return new GenkanError(refusal.code, refusal.message, `${refusal.hint} ${this.#progress()}`);
    const quoted = JSON.stringify(cut(this.#mask(message), LIMITS.quotedChars));
    return syntax
      ? new GenkanError(
          'INVALID_ARGUMENT',
          `The code does not compile: ${quoted}.`,
          'Nothing has run. Send the body of an async function.',
        )
      : new GenkanError('EXECUTION_FAILED', `The script threw ${quoted}.`, this.#progress());
  }

  #progress(): string {
    return [`Calls that the script made before this: ${this.#calls}.`, ...this.#log].join('\n');
  }

  readonly #mask = (text: string): string => maskText(text, this.#context.kit.secrets());

  #format(value: Encoded): string {
    return typeof value === 'string' ? this.#mask(value) : formatValue(value, this.#mask);
  }

  #send(message: ToScript): void {
    if (!this.#ended.signal.aborted) this.#port.postMessage(JSON.stringify(message));
  }
}

/** Runs the code in a new sandbox. The run starts listening in the task in which its port arrives. */
function runInSandbox(context: RunContext<{ code: string }>): Promise<string> {
  const request: RunRequest = { run: crypto.randomUUID() };
  return new Promise((resolve, reject) => {
    const onConnect = (port: chrome.runtime.Port): void => {
      if (port.name !== request.run) return;
      chrome.runtime.onConnect.removeListener(onConnect);
      resolve(new ScriptRun(context, port).result());
    };
    chrome.runtime.onConnect.addListener(onConnect);
    chrome.runtime.sendMessage(request).catch((error: unknown) => {
      chrome.runtime.onConnect.removeListener(onConnect);
      reject(error);
    });
  });
}

/** `script_run`: the agent's own JavaScript composes tools, in a sandbox with no `chrome.*`, network or storage. */
export const scriptRunTool: Tool = implement(
  browserTool('script_run'),
  async (context) => {
    await context.kit.use(offscreenService).open();
    return { text: await runInSandbox(context) };
  },
  { inspect: () => ({ effect: 'read' }), sandbox: true },
);
