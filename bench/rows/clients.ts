import { connectMcp } from '../../test/support/index.js';
import { type Call, type Contender, timed } from '../contender.js';
import { openTab } from '../genkan.js';
import { type Row, verify } from './row.js';

const CLIENTS = 8;

/** Each client works in a tab of its own: first one alone, then all at once. */
export const clients: Row = async ({ site, results, eachGenkan, times }) => {
  const url = site.url('/workshop?size=500');
  const work: [Call, shown: string][] = [
    [['page_navigate', { url }], 'Orders'],
    [['page_snapshot', {}], '#1049'],
    [['page_text', {}], '#1049'],
    [['page_find', { text: '#1003' }], '#1003'],
    [['page_fill', { selector: 'textarea', value: 'a note' }], 'filled 6'],
    [['page_click', { selector: 'button[onmouseover]' }], 'clicked'],
    [['page_screenshot', {}], ''],
    [['script_run', { code: 'return (await tools.page_text({})).text' }], '#1049'],
  ];
  const steps = work.map(([call, shown]) => ({
    call,
    shown,
    alone: results.measure(`${call[0]}, one client`, 'ms'),
    together: results.measure(`${call[0]}, ${CLIENTS} clients at once`, 'ms'),
  }));

  async function run(client: Contender, how: 'alone' | 'together'): Promise<void> {
    for (let round = times(10); round > 0; round--) {
      for (const step of steps) {
        const { ms, text } = await timed(client, step.call);
        verify(text.includes(step.shown), `${step.call[0]} shows "${step.shown}", but it said ${text.slice(0, 200)}`);
        step[how](client.id, ms);
      }
    }
  }

  await eachGenkan(async (genkan) => {
    const others = await Promise.all(Array.from({ length: CLIENTS - 1 }, () => connectMcp(genkan.box, 'bench')));
    try {
      await run(genkan, 'alone');
      for (const mcp of others) await openTab(mcp, url, false);
      await Promise.all([genkan.mcp, ...others].map((mcp) => run({ ...genkan, mcp }, 'together')));
    } finally {
      await Promise.all(others.map((mcp) => mcp.close()));
    }
  });
};
