import { z } from 'zod';
import { LIMITS } from '../limits.js';

/** An integer whose range is checked but not listed, which keeps the tool list short. */
export const intBetween = (min: number, max: number): z.ZodInt =>
  z.int().refine((value) => value >= min && value <= max, `must be from ${min} to ${max}`);

/** `"@12"`, `"12"` or `12`. It parses to `"12"`. */
export const ref = z
  .string()
  .overwrite((text) => text.trim().replace(/^@/, ''))
  .refine((text) => /^\d{1,15}$/.test(text), 'must be a ref from a snapshot, such as "@12"');

export const tabId = z.int();
export const onTab = { tabId: tabId.optional() };
export const target = { ref: ref.optional(), selector: z.string().optional() };
export const budget = { maxTokens: intBetween(1, LIMITS.replyTokensMax).optional(), cursor: z.string().optional() };

type Target = { ref?: string | undefined; selector?: string | undefined };

export const atMostOneTarget = z.refine<Target>(
  ({ ref, selector }) => ref === undefined || selector === undefined,
  'give ref or selector, not both',
);
export const oneTarget = z.refine<Target>(
  ({ ref, selector }) => (ref === undefined) !== (selector === undefined),
  'give either ref or selector',
);

/** The output of a tool whose whole result is the text that a model reads. */
export const textOutput = {
  output: z.object({ text: z.string() }),
  reply: ({ text }: { text: string }): string => text,
};
