import { browserTool, GenkanError, MASK, type ToolDefinition } from '@genkan/core';
import type { z } from 'zod';
import { locate } from '../../frames/index.js';
import { type Intent, implement, type Tool, type ToolContext } from '../../gate/tool.js';
import { parseKeys } from '../../input/keys.js';
import type { Action } from '../../page/act/actions.js';
import { TAB_NEEDS } from '../needs.js';
import { pageClick } from './click.js';
import { pageHandleDialog } from './dialog.js';
import { pressEffect } from './effects.js';
import { perform } from './perform.js';
import { intentOf, isMac, type Plan, planAction, trustedIntent } from './target.js';
import { pageUpload } from './upload.js';

/** A tool whose inspection says all that there is to do. */
function acting<Input extends z.ZodObject>(
  definition: ToolDefinition<string, Input, z.ZodType<{ text: string }, { text: string }>>,
  inspect: (context: ToolContext<z.output<Input>>) => Promise<Intent<Plan>>,
): Tool {
  return implement(definition, (context) => perform(context), { ...TAB_NEEDS, inspect });
}

const pageFill = acting(browserTool('page_fill'), async (context) => {
  const { value } = context.input;
  const trusted = trustedIntent(context, context.input, { kind: 'fill', value });
  if (trusted) return trusted;
  const plan = await planAction(context, context.input, { kind: 'fill', value });
  const { secret, chooses } = plan.finding;
  if (secret) context.kit.keepSecret(value);
  return intentOf(plan, { effect: chooses ? 'commit' : 'act', text: secret ? MASK : value });
});

const pagePress = acting(browserTool('page_press'), async (context) => {
  const chords = parseKeys(context.input.keys, isMac());
  const [first, ...steps] = chords.map((chord): Action => ({ kind: 'press', chord }));
  const plan = await planAction(context, context.input, first as Action);
  return intentOf({ ...plan, steps }, { effect: pressEffect(chords) });
});

const pageSelect = acting(browserTool('page_select'), async (context) => {
  const values = [context.input.value].flat();
  const plan = await planAction(context, context.input, { kind: 'select', values });
  const { custom, ref } = plan.finding;
  if (!custom) return intentOf(plan);
  if (values.length === 0) throw new GenkanError('INVALID_ARGUMENT', 'No option was given.', 'Give one by its label.');
  // A page's own list is opened and clicked as a person would, and may close after each choice.
  const steps = values.flatMap((label): Action[] => [
    { kind: 'select', ref, values: [] },
    { kind: 'option', ref, label },
  ]);
  return intentOf({ ...plan, steps: steps.slice(1) });
});

const pageHover = acting(browserTool('page_hover'), async (context) =>
  intentOf(await planAction(context, context.input, { kind: 'hover' })),
);

const pageDrag = acting(browserTool('page_drag'), async (context) => {
  const { from, to } = context.input;
  const [start, end] = await Promise.all([from, to].map((ref) => locate(context.page, { ref })));
  if (start?.frame.nonce !== end?.frame.nonce) {
    throw new GenkanError('NOT_ACTIONABLE', 'A drag cannot leave its frame.', 'Give two refs of the same frame.');
  }
  return intentOf(await planAction(context, { ref: from }, { kind: 'drag', to }));
});

const pageScroll = acting(browserTool('page_scroll'), async (context) => {
  const { direction, pixels } = context.input;
  return intentOf(await planAction(context, context.input, { kind: 'scroll', direction, pixels }));
});

/** The tools that act on a page. */
export const actingTools: readonly Tool[] = [
  pageClick,
  pageFill,
  pagePress,
  pageSelect,
  pageHover,
  pageDrag,
  pageScroll,
  pageHandleDialog,
  pageUpload,
];
