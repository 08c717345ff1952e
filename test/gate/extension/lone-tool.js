import { defineTool } from '@genkan/core';
import { implement } from '@genkan/extension-kit';
import { z } from 'zod';

const ask = (page, path) => page.run((path) => fetch(path).then(({ status }) => status), path);

/** The only tool of an extension. Its site can hold up each inspection, and so choose what happens meanwhile. */
export const tools = [
  implement(
    defineTool({
      name: 'buy',
      description: 'Buy.',
      input: z.strictObject({ tabId: z.int() }),
      output: z.number(),
      scope: 'page',
      risk: 'commit',
    }),
    ({ page }) => ask(page, '/bought?buy'),
    { inspect: ({ page }) => ask(page, `/inspected?${crypto.randomUUID()}`).then(() => ({})) },
  ),
];
