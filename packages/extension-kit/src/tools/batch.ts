import { browserTool, browserTools, GenkanError } from '@genkan/core';
import { implement, type Step } from '../gate/tool.js';

/** Gives a step the batch's tab, unless it names its own or takes none. */
function inTab({ tool, args }: { tool: string; args?: Record<string, unknown> }, tabId: number | undefined): Step {
  const takesTab = browserTools.some(({ name, input }) => name === tool && 'tabId' in input.shape);
  return { tool, args: takesTab && tabId !== undefined ? { ...args, tabId: args?.tabId ?? tabId } : args };
}

export const batchTool = implement(
  browserTool('page_batch'),
  async ({ input, call, confirmAhead }) => {
    const steps = input.steps.map((step) => inTab(step, input.tabId));
    await confirmAhead(steps);
    const replies: string[] = [];
    for (const [index, step] of steps.entries()) {
      try {
        replies.push(`${index + 1}. ${(await call(step)).text}`);
      } catch (thrown) {
        const { code, message, hint } = GenkanError.wrap(thrown);
        const ran = index === 0 ? 'No step ran.' : `Do not repeat the steps that ran:\n${replies.join('\n')}`;
        throw new GenkanError(
          code,
          `Step ${index + 1} of ${steps.length} (${step.tool}) failed. ${message}`,
          `${hint} ${ran}`,
        );
      }
    }
    return { text: replies.join('\n') };
  },
  { inspect: () => ({ effect: 'read' }) },
);
