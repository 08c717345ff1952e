import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { defineTool } from './define.js';
import { onTab, textOutput } from './fields.js';

const args = z.record(z.string(), z.unknown()).optional();

export const pageBatch = defineTool({
  name: 'page_batch',
  description: 'Run several tools in order, with one prompt. Stops at the first failure.',
  input: z.strictObject({
    steps: z
      .array(z.strictObject({ tool: z.string(), args }))
      .refine(({ length }) => length >= 1 && length <= LIMITS.batchSteps, `must hold 1 to ${LIMITS.batchSteps} steps`),
    ...onTab,
  }),
  ...textOutput,
  // Each step passes its own gates.
  scope: 'browser',
  risk: 'commit',
  leastRisk: 'read',
  timeoutMs: LIMITS.waitMsMax + LIMITS.callMs,
});

export const pageTools = defineTool({
  name: 'page_tools',
  description: 'List the tools that this page offers.',
  input: z.strictObject(onTab),
  ...textOutput,
  scope: 'page',
  risk: 'read',
});

export const pageToolCall = defineTool({
  name: 'page_tool_call',
  description: 'Call a tool from page_tools.',
  input: z.strictObject({ name: z.string(), args, ...onTab }),
  ...textOutput,
  scope: 'page',
  risk: 'commit',
  summary: ({ name }) => `Call the page's tool ${JSON.stringify(name)}`,
});

export const scriptRun = defineTool({
  name: 'script_run',
  description:
    'Run a sandboxed async JS body that loops over tools: (await tools.page_text({})).text. Returns its value.',
  input: z.strictObject({ code: z.string() }),
  ...textOutput,
  // Each call that it makes passes its own gates.
  scope: 'browser',
  risk: 'commit',
  leastRisk: 'read',
  timeoutMs: LIMITS.scriptMs,
});
