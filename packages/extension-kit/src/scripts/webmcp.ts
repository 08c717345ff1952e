import { LIMITS } from '@genkan/core';
import { type Frame, PageGone } from '../frames/index.js';
import { watched } from '../frames/watchdog.js';
import { parseExactly } from '../tools/inspecting/parse-exactly.js';
import { codec } from './apis.js';
import { type Offer, type Outcome, offersIn } from './offers.js';

interface ModelTool {
  name: string;
  description: string;
  inputSchema?: unknown;
  annotations?: unknown;
  window?: unknown;
}

interface ModelContext {
  getTools?(): Promise<ModelTool[]>;
  executeTool?(tool: ModelTool, args: object, options: { signal: AbortSignal }): Promise<unknown>;
}

interface Errand {
  origin: string;
  maxChars: number;
  call?: { name: string; definition: string; args: string; timeOrigin: number; abortEvent: string };
}

/**
 * Lists the document's WebMCP tools, or calls one. It is sent as source text into the page's own world, where a polyfill
 * lives, so what it returns is the page's word.
 */
async function inPage({ origin, maxChars, call }: Errand): Promise<[ok: boolean, text: string]> {
  const bounded = (text: string): [boolean, string] =>
    text.length > maxChars ? [false, `The answer is over ${maxChars} characters.`] : [true, text];
  // Chrome runs a script in the tab's current document if the one named has gone into the back/forward cache.
  if (location.origin !== origin || (call && performance.timeOrigin !== call.timeOrigin)) return [false, ''];
  const controller = new AbortController();
  const abort = (): void => controller.abort();
  if (call) performance.addEventListener(call.abortEvent, abort);
  try {
    type Host = { modelContext?: ModelContext };
    const context = (document as Host).modelContext ?? (navigator as Host).modelContext;
    const isUsable = typeof context?.getTools === 'function' && typeof context.executeTool === 'function';
    // A frame's tools belong to an origin that this call has not been gated for.
    const tools = ((isUsable && (await context.getTools?.())) || []).filter(
      (tool) => (tool.window ?? window) === window,
    );
    const definitionOf = ({ name, description, inputSchema, annotations }: ModelTool): string => {
      const schema = typeof inputSchema === 'string' ? JSON.parse(inputSchema || '{}') : inputSchema;
      return JSON.stringify({ name, description, inputSchema: schema, annotations });
    };
    if (!call) return bounded(JSON.stringify(tools.map(definitionOf)));
    const tool = tools.find(({ name }) => name === call.name);
    if (!tool || definitionOf(tool) !== call.definition) return [false, 'The tool has changed, and did not run.'];
    // Chromium takes the arguments as an object, and the polyfill as JSON text. This serves as both.
    const args = Object.defineProperty(JSON.parse(call.args), Symbol.toPrimitive, { value: () => call.args });
    const result = await context?.executeTool?.(tool, args, { signal: controller.signal });
    return bounded(typeof result === 'string' ? result : JSON.stringify(result ?? null));
  } catch (error) {
    return [false, String((error as Error | undefined)?.message ?? error).slice(0, maxChars)];
  } finally {
    if (call) performance.removeEventListener(call.abortEvent, abort);
  }
}

const targetOf = ({ tabId, documentId }: Frame) => ({ target: { tabId, documentIds: [documentId] } });

/** There is no outcome if the document goes first. */
async function send(frame: Frame, call?: Errand['call']): Promise<{ ok: boolean; text: string } | undefined> {
  const errand: Errand = { origin: frame.origin, maxChars: LIMITS.pageScriptMessageChars, call };
  const gone = Promise.withResolvers<[]>();
  // A script in a cached document never returns.
  const ticks = setInterval(() => frame.link.isOpen || gone.resolve([]), 100);
  const start = () =>
    Promise.race([
      chrome.scripting
        .executeScript({ ...targetOf(frame), world: 'MAIN', injectImmediately: true, func: inPage, args: [errand] })
        .catch(() => []),
      gone.promise,
    ]);
  try {
    const [injection] = await watched(frame.caller, start, frame.link);
    const result: unknown = injection?.documentId === frame.documentId && injection.result;
    return Array.isArray(result) && typeof result[1] === 'string'
      ? { ok: result[0] === true, text: result[1] }
      : undefined;
  } finally {
    clearInterval(ticks);
  }
}

/** Text that is JSON as its value, and any other as itself. */
function parseLoosely(text: unknown): unknown {
  try {
    return codec.decode(codec.encode(parseExactly(text as string), true));
  } catch {
    return text;
  }
}

/** MCP's envelope around plain text says nothing that the text does not. */
function unwrap(result: unknown): Outcome {
  const { content, isError } = (result ?? {}) as { content?: { type?: unknown; text?: unknown }[]; isError?: unknown };
  const isText =
    Array.isArray(content) &&
    content.length > 0 &&
    content.every((part) => part?.type === 'text' && typeof part.text === 'string');
  return { ok: isError !== true, value: isText ? parseLoosely(content.map(({ text }) => text).join('\n')) : result };
}

async function execute(frame: Frame, name: string, definition: string, args: string): Promise<Outcome | undefined> {
  const { signal } = frame.caller;
  const timeOrigin = await frame.run(() => performance.timeOrigin, null);
  const abortEvent = crypto.randomUUID();
  const onAbort = (): void => {
    const func = (type: string): boolean => performance.dispatchEvent(new Event(type));
    chrome.scripting
      .executeScript({ ...targetOf(frame), injectImmediately: true, func, args: [abortEvent] })
      .catch(() => {});
  };
  signal.addEventListener('abort', onAbort);
  try {
    const answer = await send(frame, { name, definition, args, timeOrigin, abortEvent });
    return answer && (answer.ok ? unwrap(parseLoosely(answer.text)) : { ok: false, value: answer.text });
  } finally {
    signal.removeEventListener('abort', onAbort);
  }
}

/** The tools that a document offers through WebMCP, or `undefined` if it failed to list them. */
export async function webMcpOffers(frame: Frame): Promise<Offer[] | undefined> {
  const answer = await send(frame);
  if (!frame.link.isOpen) throw new PageGone();
  const definitions = answer?.ok && parseLoosely(answer.text);
  if (!Array.isArray(definitions)) return undefined;
  return definitions.flatMap((definition: string) =>
    offersIn(frame, [parseLoosely(definition)], ({ name }) => ({
      name,
      definition,
      call: (args) => execute(frame, name, definition, args),
    })),
  );
}
