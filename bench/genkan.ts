import { LIMITS } from '@genkan/core';
import { connectMcp, type Mcp, startHeaded } from '../test/support/index.js';
import type { Contender, Dialect } from './contender.js';

/** Genkan's two input back ends, each with its `cdpMode`. */
export const GENKAN: Record<string, boolean> = { 'genkan-trusted': true, 'genkan-dom': false };

const dialect: Dialect = {
  navigate: (url) => ['page_navigate', { url }],
  snapshot: () => ['page_snapshot', { maxTokens: LIMITS.replyTokensMax }],
  text: () => ['page_text', {}],
  fill: (ref, value) => ['page_fill', { ref, value }],
  select: (ref, value) => ['page_select', { ref, value }],
  click: (ref) => ['page_click', { ref }],
  screenshot: () => ['page_screenshot', {}],
  ref: /" (@\w+)/,
};

/** The highest id in a list of tabs, which is the newest tab's. */
export const newestTab = (list: string): number =>
  Math.max(...[...list.matchAll(/^(?:- )?(\d+)\b/gm)].map(([, id]) => Number(id)));

/** Gives a session a new tab to work in, and returns its id. */
export async function openTab(mcp: Pick<Mcp, 'ok'>, url: string, inFront: boolean): Promise<number> {
  await mcp.ok('tab_open', { url });
  const tabId = newestTab(await mcp.ok('tab_list'));
  if (inFront) await mcp.ok('tab_focus', { tabId });
  return tabId;
}

/** Genkan as it ships, paired and on a trusted site. Its tab stays in the background unless `inFront`. */
export async function startGenkan(id: string, origin: string, inFront: boolean): Promise<Contender> {
  const box = await startHeaded({ sites: { [origin]: 'act' }, policy: { cdpMode: GENKAN[id] } });
  try {
    const mcp = await connectMcp(box, 'bench');
    await openTab(mcp, `${origin}/blank`, inFront);
    return { id, dialect, command: box.mcp, mcp, box, close: () => mcp.close().finally(() => box.close()) };
  } catch (error) {
    await box.close();
    throw error;
  }
}
