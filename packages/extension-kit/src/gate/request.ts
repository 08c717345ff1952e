import type { Page } from '../frames/pages.js';
import type { Tab } from '../tabs/tabs.js';
import type { Question } from './approvals.js';
import type { PromptStep } from './screens.js';
import type { Effect, Intent, Tool, ToolContext, UploadContext } from './tool.js';

/** A parsed call, with the tab and document that it means. */
export interface Located {
  tool: Tool;
  input: unknown;
  tab: Tab | undefined;
  page: Page | undefined;
  context: ToolContext & UploadContext;
}

/** A call, with what it would do. */
export interface Inspected extends Located {
  intent: Intent<unknown>;
  effect: Effect;
  /** The origin acted on. */
  origin: string | undefined;
}

/** A tool's context. Asking for a tab or page that its scope lacks is a mistake that names itself. */
export function contextOf(
  tool: string,
  place: Pick<Located, 'tab' | 'page'>,
  rest: Omit<Located['context'], 'tab' | 'page'>,
): Located['context'] {
  for (const [name, value] of Object.entries(place)) {
    const get = (): never => {
      throw new Error(`The scope of ${tool} gives it no ${name}`);
    };
    Object.defineProperty(rest, name, value ? { value, enumerable: true } : { get });
  }
  return rest as Located['context'];
}

/** Freezes parsed arguments throughout, so that what was approved is what runs. */
export function freeze<T>(value: T): T {
  if (typeof value === 'object' && value !== null) for (const item of Object.values(Object.freeze(value))) freeze(item);
  return value;
}

/** All that an approval is bound to: session, tab, document, tool, arguments and target. */
export function requestKey({ context, tab, page, tool, input, origin, intent }: Inspected): string {
  return JSON.stringify([
    context.session.id,
    tab?.id,
    page?.nonce ?? tab?.url,
    origin,
    tool.definition.name,
    input,
    intent.target,
    intent.text,
    intent.binding,
  ]);
}

/** A call as the person is shown it. */
export function stepOf({
  tool,
  input,
  origin,
  intent,
}: Pick<Inspected, 'tool' | 'input' | 'origin' | 'intent'>): PromptStep {
  const { name, summary, description } = tool.definition;
  const args = input as Record<string, unknown>;
  // A tool that does not describe its own target shows all its arguments, so that its summary can hide nothing.
  const text =
    intent.text ?? (!tool.inspect && Object.keys(args).length > 0 ? JSON.stringify(args, null, 1) : undefined);
  return { tool: name, summary: summary?.(args) ?? description, origin, target: intent.target, text };
}

function shared<T>(values: T[]): T | undefined {
  return new Set(values).size === 1 ? values[0] : undefined;
}

/** The one question that covers these calls. */
export function questionFor(requests: Inspected[], gate: Question['gate']): Question {
  return {
    key: requests.map(requestKey).join('\n'),
    gate,
    steps: requests.map(stepOf),
    origin: shared(requests.map(({ origin }) => origin)),
    tabId: shared(requests.map(({ tab }) => tab?.id)),
    handover: requests.some(({ tab }) => tab?.owned === false),
    pickFile: requests.some(({ intent }) => intent.pickFile),
  };
}
