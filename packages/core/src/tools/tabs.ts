import { z } from 'zod';
import { defineTool } from './define.js';
import { onTab, tabId, textOutput } from './fields.js';

const browser = z.string().optional();

/** Where a tab ended up. An unapproved landing has its origin as `url`, and no title. */
const landing = {
  ...textOutput,
  output: z.object({ tabId, url: z.string(), title: z.string().optional(), text: z.string() }),
};

export const listBrowsers = defineTool({
  name: 'list_browsers',
  description: 'List connected browser profiles.',
  input: z.strictObject({}),
  output: z.object({ browsers: z.array(z.object({ label: z.string(), tabs: z.int() })) }),
  scope: 'browser',
  risk: 'read',
  reply: ({ browsers }) =>
    browsers.map(({ label, tabs }) => `${JSON.stringify(label)} ${tabs} ${tabs === 1 ? 'tab' : 'tabs'}`).join('\n') ||
    'No browser is connected.',
});

export const tabList = defineTool({
  name: 'tab_list',
  description: 'List tabs: id, URL, title.',
  input: z.strictObject({ browser }),
  output: z.object({
    tabs: z.array(
      z.object({
        tabId,
        url: z.string(),
        title: z.string().optional(),
        active: z.boolean(),
        owner: z.enum(['you', 'person', 'other']),
      }),
    ),
  }),
  scope: 'browser',
  risk: 'read',
  reply: ({ tabs }) =>
    tabs
      .map(({ tabId, url, title, active, owner }) =>
        [
          tabId,
          url,
          title === undefined ? '' : JSON.stringify(title),
          active ? 'active' : '',
          { you: 'yours', person: '', other: 'another session' }[owner],
        ]
          .filter(Boolean)
          .join(' '),
      )
      .join('\n') || 'No tabs.',
});

export const tabOpen = defineTool({
  name: 'tab_open',
  description: 'Open a URL in a new background tab.',
  input: z.strictObject({ url: z.string(), browser }),
  ...landing,
  scope: 'browser',
  risk: 'read',
});

export const tabFocus = defineTool({
  name: 'tab_focus',
  description: 'Show a tab to the person.',
  input: z.strictObject({ tabId }),
  ...textOutput,
  scope: 'tab',
  risk: 'read',
});

export const tabClose = defineTool({
  name: 'tab_close',
  description: 'Close a tab.',
  input: z.strictObject({ tabId }),
  ...textOutput,
  scope: 'tab',
  risk: 'commit',
});

export const pageNavigate = defineTool({
  name: 'page_navigate',
  description: 'Go to a URL.',
  input: z.strictObject({ url: z.string(), ...onTab }),
  ...landing,
  scope: 'browser',
  risk: 'read',
});

const move = { input: z.strictObject(onTab), ...landing, risk: 'read' } as const;

export const pageBack = defineTool({ name: 'page_back', description: 'Go back.', scope: 'tab', ...move });
export const pageForward = defineTool({ name: 'page_forward', description: 'Go forward.', scope: 'tab', ...move });
export const pageReload = defineTool({ name: 'page_reload', description: 'Reload.', scope: 'tab', ...move });

export const userAsk = defineTool({
  name: 'user_ask',
  description: 'Hand the tab to the person (sign-in, CAPTCHA) and wait.',
  input: z.strictObject({
    message: z.string().refine((text) => text.length <= 2000, 'must be at most 2000 characters'),
    ...onTab,
  }),
  ...landing,
  scope: 'tab',
  risk: 'read',
});
