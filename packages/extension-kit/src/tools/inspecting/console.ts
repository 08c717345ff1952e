import { browserTool, LIMITS, webOrigin } from '@genkan/core';
import type { Cdp, CdpEvent } from '../../debugger/debugger.js';
import { implement } from '../../gate/tool.js';
import { visible } from '../../page/visible.js';
import { TAB_NEEDS } from '../needs.js';
import { formatValue, type Mask, maskWith } from './format-value.js';
import { lastLines } from './lines.js';
import {
  copyValue,
  type ExceptionDetails,
  type PageRuntime,
  type RemoteObject,
  thrownText,
  withRuntime,
} from './runtime.js';

/** One message, whose text is not fetched unless its origin is approved. */
interface Message {
  at: number;
  level: string;
  origin: string | undefined;
  text(): string | Promise<string>;
}

type Logged = { type: string; args: RemoteObject[]; executionContextId: number; timestamp: number };
type Thrown = { exceptionDetails: ExceptionDetails; timestamp: number };
type Reported = { entry: { level: string; text: string; url?: string; timestamp: number } };

/** Joins the arguments of `console.log` as the console does, filling in `%s` and its kin and dropping `%c`. */
async function argumentsText(cdp: Cdp, args: RemoteObject[], mask: Mask): Promise<string> {
  const parts = await Promise.all(
    args.map(async (arg) => {
      if (arg.type === 'string') return String(arg.value);
      if (arg.subtype === 'error') return arg.description ?? '';
      return formatValue(await copyValue(cdp, arg, LIMITS.loggedValues), mask);
    }),
  );
  const first = parts.shift() ?? '';
  const filled = first.replace(/%[sdifoOc]/g, (specifier) => {
    const part = parts.shift();
    return specifier === '%c' && part !== undefined ? '' : (part ?? specifier);
  });
  return [filled, ...parts].join(' ');
}

function messageOf({ cdp, worlds }: PageRuntime, { method, params }: CdpEvent, mask: Mask): Message[] {
  const originOf = (id: number | undefined): string | undefined => worlds.find((world) => world.id === id)?.origin;
  if (method === 'Runtime.consoleAPICalled') {
    const { type, args, executionContextId, timestamp } = params as Logged;
    const text = (): Promise<string> => argumentsText(cdp, args, mask);
    return type === 'endGroup' ? [] : [{ at: timestamp, level: type, origin: originOf(executionContextId), text }];
  }
  if (method === 'Runtime.exceptionThrown') {
    const { exceptionDetails: details, timestamp } = params as Thrown;
    const text = (): string => `Uncaught ${thrownText(details).replace(/^Uncaught /, '')}`;
    return [{ at: timestamp, level: 'error', origin: originOf(details.executionContextId), text }];
  }
  if (method !== 'Log.entryAdded') return [];
  // Chrome's own reports, such as a failed request, name an address and no world.
  const { level, text, url = '', timestamp } = (params as Reported).entry;
  if (level === 'verbose' || url.endsWith('/favicon.ico')) return [];
  return [{ at: timestamp, level, origin: webOrigin(url), text: () => `${text} ${url}` }];
}

/** Chrome keeps a document's last 1,000 messages by itself, so nothing of ours has to be in the page to hear them. */
export const consoleGet = implement(
  browserTool('console_get'),
  (context) =>
    withRuntime(context, async (runtime) => {
      const { kit, input } = context;
      const mask = maskWith(kit.secrets());
      const messages = runtime.events.flatMap((event) => messageOf(runtime, event, mask)).sort((a, b) => a.at - b.at);
      const lines = await Promise.all(
        messages
          .filter(({ origin }) => kit.levelOf(origin))
          .map(async ({ level, text }) => `${level} ${mask(visible(await text())).replace(/\s+/g, ' ')}`),
      );
      const withheld = messages.length - lines.length;
      const text =
        lastLines(lines, input, 'filter or limit') || (input.filter ? 'No message matches.' : 'No messages.');
      return { text: withheld > 0 ? `${text}\n(${withheld} from unapproved origins left out)` : text };
    }),
  TAB_NEEDS,
);
