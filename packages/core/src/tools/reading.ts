import { z } from 'zod';
import { LIMITS } from '../limits.js';
import { defineTool } from './define.js';
import { atMostOneTarget, budget, intBetween, onTab, target, textOutput } from './fields.js';

const read = { scope: 'page', risk: 'read' } as const;

/** Text within a budget. A cut reply names its `cursor` in the text too. */
const paged = { ...textOutput, output: z.object({ text: z.string(), cursor: z.string().optional() }) };

const snapshotInput = z
  .strictObject({ ...target, controlsOnly: z.boolean().optional(), ...budget, ...onTab })
  .check(atMostOneTarget);

export const pageSnapshot = defineTool({
  name: 'page_snapshot',
  description: 'Read the page: its text, and controls as role "name" @ref.',
  input: snapshotInput,
  ...paged,
  ...read,
});

export const pageSnapshotPrecise = defineTool({
  name: 'page_snapshot_precise',
  description: "Slower snapshot from Chrome's accessibility tree.",
  input: snapshotInput,
  ...paged,
  ...read,
});

export const pageFind = defineTool({
  name: 'page_find',
  description: 'Find text or controls, with their row and refs.',
  input: z.strictObject({ text: z.string(), role: z.string().optional(), ...onTab }),
  ...textOutput,
  ...read,
});

export const pageText = defineTool({
  name: 'page_text',
  description: 'Read the page as Markdown.',
  input: z.strictObject({ ...target, ...budget, ...onTab }).check(atMostOneTarget),
  ...paged,
  ...read,
});

/** An image in a tool's output. Under the key `image` it is passed through without masking, as it is not text. */
export const imageSchema = z.strictObject({
  data: z.base64(),
  mimeType: z.enum(['image/png', 'image/jpeg', 'image/webp']),
});

export const pageScreenshot = defineTool({
  name: 'page_screenshot',
  description: 'Take a screenshot.',
  input: z.strictObject({ ...target, fullPage: z.boolean().optional(), ...onTab }).check(atMostOneTarget),
  output: z.object({ image: imageSchema, note: z.string().optional() }),
  reply: ({ image, note }) => [{ type: 'image', ...image }, ...(note ? [{ type: 'text' as const, text: note }] : [])],
  ...read,
});

export const pageWaitFor = defineTool({
  name: 'page_wait_for',
  description: 'Wait for text or a selector to appear (or be gone), or for a navigation.',
  input: z
    .strictObject({
      text: z.string().optional(),
      selector: z.string().optional(),
      nav: z.boolean().optional(),
      gone: z.boolean().optional(),
      timeoutMs: intBetween(0, LIMITS.waitMsMax).optional(),
      ...onTab,
    })
    .refine(({ text, selector, nav }) => text || selector || nav, 'give text, selector or nav'),
  ...textOutput,
  ...read,
  timeoutMs: LIMITS.waitMsMax + LIMITS.callMs,
});
