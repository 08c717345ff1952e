import { z } from 'zod';
import { defineTool } from './define.js';
import { atMostOneTarget, intBetween, oneTarget, onTab, ref, target, textOutput } from './fields.js';

const onPage = { ...textOutput, scope: 'page' } as const;

export const pageClick = defineTool({
  name: 'page_click',
  description: 'Click a target, or viewport point x,y.',
  input: z
    .strictObject({
      ...target,
      x: z.number().optional(),
      y: z.number().optional(),
      button: z.enum(['left', 'right', 'middle']).optional(),
      count: intBetween(1, 3).optional(),
      modifiers: z.array(z.string()).optional(),
      ...onTab,
    })
    .refine(
      ({ ref, selector, x, y }) =>
        (x === undefined) === (y === undefined) &&
        [ref, selector, x].filter((given) => given !== undefined).length === 1,
      'give one of ref, selector, or x and y',
    ),
  ...onPage,
  risk: 'commit',
  leastRisk: 'read',
  summary: ({ button, count, modifiers = [] }) =>
    [...modifiers, button === 'left' ? '' : button, ['', '', 'Double', 'Triple'][count ?? 1], 'Click']
      .filter(Boolean)
      .join(' '),
});

export const pageFill = defineTool({
  name: 'page_fill',
  description: 'Replace the value of a field or editor.',
  input: z.strictObject({ ...target, value: z.string(), ...onTab }).check(oneTarget),
  ...onPage,
  risk: 'act',
  summary: () => 'Fill in',
});

export const pagePress = defineTool({
  name: 'page_press',
  description: 'Press keys, e.g. Enter or Control+A.',
  input: z.strictObject({ keys: z.string(), ...target, ...onTab }).check(atMostOneTarget),
  ...onPage,
  risk: 'commit',
  summary: ({ keys }) => `Press ${keys}`,
});

export const pageSelect = defineTool({
  name: 'page_select',
  description: 'Choose options by value or label.',
  input: z.strictObject({ ...target, value: z.union([z.string(), z.array(z.string())]), ...onTab }).check(oneTarget),
  ...onPage,
  risk: 'commit',
  summary: ({ value }) => `Choose ${JSON.stringify(value)}`,
});

export const pageHover = defineTool({
  name: 'page_hover',
  description: 'Hover over a target.',
  input: z.strictObject({ ...target, ...onTab }).check(oneTarget),
  ...onPage,
  risk: 'read',
});

export const pageDrag = defineTool({
  name: 'page_drag',
  description: 'Drag one ref onto another.',
  input: z.strictObject({ from: ref, to: ref, ...onTab }),
  ...onPage,
  risk: 'commit',
  summary: () => 'Drag',
});

export const pageScroll = defineTool({
  name: 'page_scroll',
  description: 'Scroll the page or a target.',
  input: z
    .strictObject({
      direction: z.enum(['up', 'down', 'left', 'right']).optional(),
      pixels: z.number().optional(),
      ...target,
      ...onTab,
    })
    .check(atMostOneTarget),
  ...onPage,
  risk: 'read',
});

export const pageHandleDialog = defineTool({
  name: 'page_handle_dialog',
  description: 'Answer an alert, confirm or prompt.',
  input: z.strictObject({ action: z.enum(['accept', 'dismiss']), promptText: z.string().optional(), ...onTab }),
  ...textOutput,
  // A page with an open dialog cannot answer, so the gate takes the dialog's origin instead of the page's.
  scope: 'tab',
  risk: 'commit',
  leastRisk: 'read',
  summary: ({ action }) => (action === 'accept' ? 'Accept the dialog' : 'Dismiss the dialog'),
});

export const pageUpload = defineTool({
  name: 'page_upload',
  description: 'Attach a local file to a file input. Without a path, the person picks one.',
  input: z.strictObject({ ...target, path: z.string().optional(), ...onTab }).check(oneTarget),
  ...onPage,
  risk: 'critical',
  timeoutMs: 120_000,
  summary: () => 'Upload a file',
});
