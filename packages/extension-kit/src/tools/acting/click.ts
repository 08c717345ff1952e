import { browserTool, webOrigin } from '@genkan/core';
import { implement, type Tool } from '../../gate/tool.js';
import type { Click } from '../../input/gesture.js';
import { parseModifiers } from '../../input/keys.js';
import type { Action } from '../../page/act/actions.js';
import { navigate, openTab } from '../../tabs/navigate.js';
import { TAB_NEEDS } from '../needs.js';
import { clickEffect } from './effects.js';
import { perform } from './perform.js';
import { intentOf, isMac, type Plan, planAction, trustedIntent } from './target.js';

/** A click, which may have become the following of a link. */
interface ClickPlan extends Plan {
  follow?: { url: string; inNewTab: boolean };
}

const definition = browserTool('page_click');

export const pageClick: Tool = implement<typeof definition.input, typeof definition.output, ClickPlan>(
  definition,
  async (context) => {
    const { tab, plan } = context;
    if (!plan.follow) return perform(context);
    const { url, inNewTab } = plan.follow;
    // A tab of the person's may hold a draft, so it stays where it is.
    if (inNewTab || !tab.owned) return { text: `Followed the link in new tab ${(await openTab(context, url)).text}` };
    return { text: `Followed the link to ${(await navigate(context, tab, url)).text}` };
  },
  {
    ...TAB_NEEDS,
    async inspect(context) {
      const { x, y, button = 'left', count = 1, modifiers = [] } = context.input;
      const click: Click = { button, count, modifiers: parseModifiers(modifiers, isMac()) };
      const point = x === undefined || y === undefined ? undefined : { x, y };
      const action: Action = { kind: 'click', point, ...click };
      const trusted = button !== 'middle' && trustedIntent(context, context.input, action);
      if (trusted) return trusted;
      const plan = await planAction(context, context.input, action);
      const effect = clickEffect(click, plan.finding, context.levelOf(plan.frame.origin));
      const { link } = plan.finding;
      if (effect !== 'read' || !link) return intentOf(plan, { effect, text: link?.url });
      const inNewTab = link.opensTab || button === 'middle' || modifiers.length > 0;
      const intent = intentOf(plan, { effect, destination: webOrigin(link.url), text: link.url });
      return { ...intent, plan: { ...plan, follow: { url: link.url, inNewTab } } };
    },
  },
);
