import { type BrowserTool, LIMITS } from '@genkan/core';
import { newestTab } from '../genkan.js';

type Args = Record<string, unknown>;
type Name = BrowserTool['name'];

/** One contender on the workshop page, in one round. Calls are in Genkan's words, and are translated for a peer. */
export interface Stage {
  /** The elements in the page's table. Every other input grows with it. */
  size: number;
  round: number;
  url: string;
  /** A file of a hundred bytes for each element. */
  file: string;
  ref(role: string, name: string): string;
  /** The call that is timed. Its reply must hold `shown`. */
  time(args?: Args, shown?: string): Promise<unknown>;
  call(tool: Name, args?: Args): Promise<string>;
  /** Requires, in the first round, that the page says this happened. */
  saw(what: string): Promise<unknown>;
}

export interface ToolCase {
  run(stage: Stage): Promise<unknown>;
  /** Whether the time includes a prompt, which the sandbox answers as soon as its button is armed. */
  prompts?: true;
  needsTrustedInput?: true;
}

const whole = { maxTokens: LIMITS.replyTokensMax };
const lastOrder = (size: number): string => `#${1000 + size / 10 - 1}`;
const prose = (length: number, round: number): string => `note ${round} `.repeat(length).slice(0, length);

const acts = (args: (stage: Stage) => Args, outcome: (stage: Stage) => string): ToolCase => ({
  run: (stage) => stage.time(args(stage)).then(() => stage.saw(outcome(stage))),
});

const reads = (args: (stage: Stage) => Args, shown: (stage: Stage) => string = () => ''): ToolCase => ({
  run: (stage) => stage.time(args(stage), shown(stage)),
});

const readsWhole = reads(
  () => whole,
  ({ size }) => lastOrder(size),
);

/** A log starts when it is first asked for, so the page fills it after that. */
const readsLog = (tool: Name, shown: string): ToolCase => ({
  async run({ call, time, saw, ref, round, size }) {
    if (round === 0) {
      await call(tool);
      await call('page_click', { ref: ref('button', 'Chatter') });
      await saw('chattered');
    }
    await time({ limit: size / 10 }, shown);
  },
});

/** Every tool, in the order in which they run: those that need the page's refs come before those that leave it. */
export const TOOL_CASES: Record<Name, ToolCase> = {
  page_hover: acts(
    ({ ref, round }) => ({ ref: ref('button', round % 2 ? 'Ask' : 'Press') }),
    () => 'hovered',
  ),
  page_click: acts(
    ({ ref }) => ({ ref: ref('button', 'Press') }),
    () => 'clicked',
  ),
  page_fill: acts(
    ({ ref, size, round }) => ({ ref: ref('textbox', 'Note'), value: prose(size, round) }),
    ({ size }) => `filled ${size}`,
  ),
  page_press: acts(
    () => ({ keys: 'ArrowLeft' }),
    () => 'pressed ArrowLeft',
  ),
  page_select: acts(
    ({ ref, round }) => ({ ref: ref('combobox', 'Item'), value: `Item ${40 + round}` }),
    ({ round }) => `chose Item ${40 + round}`,
  ),
  page_drag: acts(
    ({ ref }) => ({ from: ref('button', 'Card'), to: ref('button', 'Tray') }),
    () => 'dropped',
  ),
  page_batch: acts(
    ({ ref, size }) => ({
      steps: Array(size / 100).fill({ tool: 'page_click', args: { ref: ref('button', 'Press') } }),
    }),
    () => 'clicked',
  ),
  page_handle_dialog: {
    needsTrustedInput: true,
    async run({ call, time, saw, ref }) {
      await call('page_click', { ref: ref('button', 'Ask') });
      await time({ action: 'accept' });
      await saw('answered true');
    },
  },
  console_get: readsLog('console_get', 'Message'),
  network_get: readsLog('network_get', '/ping'),
  page_scroll: reads(() => ({ direction: 'down', pixels: 20 })),
  page_screenshot: reads(() => ({})),
  page_snapshot: readsWhole,
  page_snapshot_precise: readsWhole,
  page_text: readsWhole,
  page_find: reads(
    ({ size }) => ({ text: lastOrder(size) }),
    ({ size }) => `Select order ${lastOrder(size).slice(1)}`,
  ),
  page_wait_for: reads(({ size }) => ({ text: lastOrder(size) })),
  cookie_get: reads(
    () => ({}),
    () => 'cookie0',
  ),
  storage_get: reads(
    () => ({}),
    () => 'key',
  ),
  page_eval: reads(
    ({ size }) => ({ code: `'some words '.repeat(${size / 10})` }),
    () => 'some words some',
  ),
  page_tools: reads(
    () => ({}),
    () => 'echo0',
  ),
  page_tool_call: reads(
    ({ size }) => ({ name: 'echo0', args: { text: prose(size, 0) } }),
    () => 'note 0 note 0',
  ),
  script_run: reads(
    ({ size }) => ({ code: `for (let n = 0; n < ${size / 100}; n++) await tools.tab_list({}); return 'all done'` }),
    () => 'all done',
  ),
  list_browsers: reads(
    () => ({}),
    () => 'tab',
  ),
  tab_list: reads(
    () => ({}),
    () => '/workshop',
  ),
  page_upload: {
    prompts: true,
    ...acts(
      ({ file }) => ({ selector: '[type=file]', path: file }),
      ({ size }) => `got ${size * 100}`,
    ),
  },
  page_navigate: reads(({ url, round }) => ({ url: `${url}&visit=${round}` })),
  page_back: {
    async run({ call, time, url, round }) {
      await call('page_navigate', { url: `${url}&ahead=${round}` });
      await time();
    },
  },
  page_forward: {
    async run({ call, time, url, round }) {
      await call('page_navigate', { url: `${url}&again=${round}` });
      await call('page_back');
      await time();
    },
  },
  page_reload: reads(() => ({})),
  user_ask: { prompts: true, ...reads(() => ({ message: 'Please sign in' })) },
  tab_open: {
    async run({ call, time, url }) {
      await time({ url });
      await call('tab_close', { tabId: newestTab(await call('tab_list')) });
    },
  },
  tab_close: {
    async run({ call, time, url }) {
      await call('tab_open', { url });
      await time({ tabId: newestTab(await call('tab_list')) });
    },
  },
  tab_focus: {
    async run({ call, time, url }) {
      await call('tab_open', { url });
      const tabId = newestTab(await call('tab_list'));
      await time({ tabId });
      await call('tab_close', { tabId });
    },
  },
};
