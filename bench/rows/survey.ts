import { execFileSync } from 'node:child_process';
import { createBroker } from '@genkan/node';
import { CLI, connectMcp } from '../../test/support/index.js';
import { type Call, timed } from '../contender.js';
import { type Row, verify } from './row.js';

const CLIENTS = 8;
const FIRST_ROW = 'tbody tr:first-child';

/** Every tool that needs neither the person nor a page built for it, on the table of orders. */
const CALLS: Call[] = [
  ['list_browsers', {}],
  ['tab_list', {}],
  ['page_reload', {}],
  ['page_snapshot', {}],
  ['page_snapshot_precise', {}],
  ['page_text', {}],
  ['page_find', { text: '#1003' }],
  ['page_wait_for', { text: 'Orders' }],
  ['page_screenshot', {}],
  ['page_hover', { selector: `${FIRST_ROW} button` }],
  ['page_click', { selector: `${FIRST_ROW} input` }],
  ['page_press', { keys: 'Tab' }],
  ['page_scroll', { direction: 'down', pixels: 20 }],
  ['page_batch', { steps: [{ tool: 'page_click', args: { selector: `${FIRST_ROW} input` } }] }],
  ['console_get', {}],
  ['network_get', {}],
  ['cookie_get', {}],
  ['storage_get', {}],
];

const COMMANDS = ['--version', 'list-clients', 'enclave-status', 'policy show', 'audit --limit 100', 'doctor'];

async function clock(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Looks for the worst gap: each tool over MCP on a page and on one ten times its size, and through the library. */
export const tools: Row = async ({ site, results, eachGenkan, times }) => {
  const ways = [
    { way: '500 elements', elements: 500, inProcess: false },
    { way: '5,000 elements', elements: 5000, inProcess: false },
    { way: '500 elements, library', elements: 500, inProcess: true },
  ];
  const rows = new Map(
    CALLS.map((call) => [call, ways.map(({ way }) => results.measure(`${call[0]} (${way})`, 'ms'))]),
  );
  await eachGenkan(async (genkan) => {
    await using broker = await createBroker({ home: genkan.box.home });
    const session = broker.session();
    async function dispatch([name, args]: Call): Promise<void> {
      const { isError, content } = await session.dispatch(name, args);
      verify(!isError, `${name} succeeds, but it said ${JSON.stringify(content)}`);
    }
    for (const [column, { elements, inProcess }] of ways.entries()) {
      const run = (call: Call): Promise<unknown> => (inProcess ? dispatch(call) : timed(genkan, call));
      await run(['page_navigate', { url: site.url(`/orders?seed=tools&elements=${elements}`) }]);
      for (const [call, records] of rows) {
        for (let round = times(7); round > 0; round--) records[column]?.(genkan.id, await clock(() => run(call)));
      }
    }
  });
};

export const clients: Row = async ({ site, results, eachGenkan, times }) => {
  const time = results.measure(`Snapshot of 500 elements, ${CLIENTS} clients at once`, 'ms');
  await eachGenkan(async (genkan) => {
    const others = await Promise.all(Array.from({ length: CLIENTS - 1 }, () => connectMcp(genkan.box, 'bench')));
    try {
      const all = [genkan, ...others.map((mcp) => ({ ...genkan, mcp }))];
      for (const client of all)
        await timed(client, ['page_navigate', { url: site.url('/orders?seed=many&elements=500') }]);
      await Promise.all(
        all.map(async (client) => {
          for (let round = times(30); round > 0; round--)
            time(genkan.id, (await timed(client, ['page_snapshot', {}])).ms);
        }),
      );
    } finally {
      await Promise.all(others.map((mcp) => mcp.close()));
    }
  });
};

export const commands: Row = async ({ results, eachGenkan, times }) => {
  for (const command of COMMANDS) {
    const time = results.measure(`genkan ${command}`, 'ms');
    await eachGenkan(async ({ id, box }) => {
      const run = (): unknown =>
        execFileSync(process.execPath, [CLI, ...command.split(' ')], { env: { ...box.mcp.env, HOME: box.home } });
      for (let round = times(5); round > 0; round--) time(id, await clock(run));
    });
  }
};
