import type { Extent, encodeValue } from '../tools/inspecting/encode-value.js';
import type { FromScript, ToScript } from './protocol.js';

/** The limits that the thread applies itself, to spare the worker. The worker applies its own. */
export interface ThreadLimits {
  logLines: number;
  extent: Extent;
}

/**
 * The thread in which the agent's code runs. It starts from source text, so it uses nothing from outside itself. It
 * captures what it needs before that code runs, which therefore cannot find the port by patching a prototype.
 */
export function scriptThread(encode: typeof encodeValue, limits: ThreadLimits): void {
  const { parse, stringify } = JSON;
  const dataOf = Function.prototype.call.bind(
    Object.getOwnPropertyDescriptor(MessageEvent.prototype, 'data')?.get as () => string,
  );
  const AsyncFunction = (async () => {}).constructor as new (
    ...source: string[]
  ) => (...args: unknown[]) => Promise<unknown>;
  const waiting = new Map<number, PromiseWithResolvers<unknown>>();
  const refused = new WeakMap<object, number>();
  let post: (text: string) => void;
  let lastId = 0;
  let logged = 0;

  const send = (message: FromScript): void => post(stringify(message));

  const callTool = async (tool: string, args: unknown): Promise<unknown> => {
    const answer = Promise.withResolvers<unknown>();
    send({ type: 'call', id: ++lastId, tool, args });
    waiting.set(lastId, answer);
    return answer.promise;
  };

  const log = (...values: unknown[]): void => {
    if (logged++ <= limits.logLines) send({ type: 'log', values: values.map((value) => encode(value, limits.extent)) });
  };

  async function start(code: string, names: string[]): Promise<void> {
    const known = Object.fromEntries(names.map((name) => [name, (args: unknown) => callTool(name, args)]));
    // Any other name is called too, so that the refusal says whether it is unknown or disabled.
    const tools = new Proxy(known, {
      get: (_, name) =>
        typeof name === 'string' && name !== 'then' ? (args: unknown) => callTool(name, args) : undefined,
    });
    let compiled = false;
    try {
      const body = new AsyncFunction('tools', 'console', code);
      compiled = true;
      send({
        type: 'return',
        value: encode(await body(tools, { log, info: log, warn: log, error: log, debug: log }), limits.extent),
      });
    } catch (error) {
      const message = error instanceof Error ? String(error) : stringify(encode(error, limits.extent));
      send({ type: 'throw', message, call: refused.get(error as object), syntax: !compiled });
    }
  }

  function receive(message: ToScript): void {
    if (message.type === 'start') return void start(message.code, message.tools);
    const answer = waiting.get(message.id);
    waiting.delete(message.id);
    if (message.type === 'refusal') {
      const error = Object.assign(new Error(), message.error);
      refused.set(error, message.id);
      answer?.reject(error);
    } else if (typeof message.output === 'object' && message.output !== null) {
      // Used as a string, an output is the reply that a model would have read.
      answer?.resolve(Object.defineProperty(message.output, 'toString', { value: () => message.text }));
    } else answer?.resolve(message.output);
  }

  const onPort = ({ ports: [port] }: MessageEvent): void => {
    if (!port) return;
    post = port.postMessage.bind(port);
    port.onmessage = (event) => receive(parse(dataOf(event)));
    send({ type: 'ready' });
  };
  addEventListener('message', onPort, { once: true });
}
