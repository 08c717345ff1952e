import { z } from 'zod';
import { defineTool } from './define.js';
import { intBetween, onTab, textOutput } from './fields.js';

const read = { ...textOutput, scope: 'page', risk: 'read' } as const;
const logInput = z.strictObject({ limit: intBetween(1, 1000).optional(), filter: z.string().optional(), ...onTab });

export const consoleGet = defineTool({
  name: 'console_get',
  description: 'Read console messages.',
  input: logInput,
  ...read,
});

export const networkGet = defineTool({
  name: 'network_get',
  description: 'List network requests.',
  input: logInput,
  ...read,
});

export const cookieGet = defineTool({
  name: 'cookie_get',
  description: 'List cookies, without values.',
  input: z.strictObject({
    url: z.string().optional(),
    domain: z.string().optional(),
    name: z.string().optional(),
    ...onTab,
  }),
  ...read,
  // With `url` or `domain` it needs no tab.
  scope: 'browser',
});

export const storageGet = defineTool({
  name: 'storage_get',
  description: 'Read web storage, masked.',
  input: z.strictObject({ type: z.enum(['local', 'session']).optional(), key: z.string().optional(), ...onTab }),
  ...read,
});

export const pageEval = defineTool({
  name: 'page_eval',
  description: 'Run JavaScript in the page. The person approves each call.',
  input: z.strictObject({ code: z.string(), ...onTab }),
  ...read,
  risk: 'critical',
  summary: () => 'Run JavaScript in the page',
});
