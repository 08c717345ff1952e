import { execFileSync } from 'node:child_process';
import { setTimeout as sleep } from 'node:timers/promises';
import { admit, attestSelf, openTrustStore } from '@genkan/node';
import { until } from '../../packages/cli/src/testing/until.js';
import { type Contender, timed } from '../contender.js';
import { ordersPage } from '../pages.js';
import { countTokens } from '../results.js';
import { type Row, verify } from './row.js';

const TABLE_PAGES = 20;

/** The resident memory of the MCP server and of the native host, which is the browser's child. */
function residentMegabytes({ mcp, box }: Required<Contender>): number {
  const ours = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,rss=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(
      ([pid, parent, , ...args]) => Number(pid) === mcp.pid || (Number(parent) === box.pid && args.includes('host')),
    );
  verify(ours.length === 2, 'one server and one host are running');
  return ours.reduce((sum, [, , kilobytes]) => sum + Number(kilobytes), 0) / 1024;
}

export const memory: Row = async ({ site, results, eachGenkan, times }) => {
  const calls = times(10_000);
  const afterPages = results.measure('Server and host after the large pages', 'MB');
  const afterCalls = results.measure(`The same after ${calls.toLocaleString('en')} more calls`, 'MB');
  await eachGenkan(async (genkan) => {
    for (const elements of [5000, 50_000, 50]) {
      await timed(genkan, genkan.dialect.navigate(site.url(`/orders?seed=memory&elements=${elements}`)));
      await timed(genkan, genkan.dialect.snapshot());
    }
    afterPages(genkan.id, residentMegabytes(genkan));
    for (let call = 0; call < calls; call++) await timed(genkan, ['page_snapshot', {}]);
    afterCalls(genkan.id, residentMegabytes(genkan));
  });
};

/** What the broker and the host each do for a call, on the real record and log, without the call around it. */
export const admission: Row = async ({ results, eachGenkan, times }) => {
  const cost = results.measure('Admission, kill check and audit of one call', 'ms');
  await eachGenkan(async ({ id, box: { home } }) => {
    const [trust, identity] = [openTrustStore({ home }), await attestSelf({ home })];
    for (let call = times(1000); call > 0; call--) {
      const start = performance.now();
      admit(trust.read(), identity);
      const { name } = admit(trust.read(), identity);
      trust.audit.record({ kind: 'call', client: name, tool: 'page_click', outcome: 'ok', auth: 'site:act' });
      cost(id, performance.now() - start);
    }
    verify(trust.audit.dropped === 0, 'every record was written');
  });
};

/** From asking for a kill, in another process than the server, to the client holding the refusal of a call in flight. */
export const kill: Row = async ({ site, results, eachGenkan, times }) => {
  const latency = results.measure('Kill to the end of a call in flight', 'ms');
  await eachGenkan(async (genkan) => {
    const { id, box, mcp } = genkan;
    const trust = openTrustStore({ home: box.home });
    for (let round = times(7); round > 0; round--) {
      await timed(genkan, ['tab_open', { url: site.url('/blank') }]);
      const waiting = mcp
        .call('page_wait_for', { text: 'never shown' })
        .then(({ text }) => ({ text, end: performance.now() }));
      await sleep(300);
      const start = performance.now();
      await trust.restrict({ type: 'kill' });
      const { text, end } = await waiting;
      await until('the browser to latch', async () => (await box.view()).killed);
      await box.grant({ type: 'kill_release' });
      const { digest } = await until('the release to reach the browser', async () => (await box.view()).pending);
      await box.request('grants_accept', { digest });
      verify(text.startsWith('BRIDGE_KILLED') && end > start, `the call was cut by the kill, but it said ${text}`);
      latency(id, end - start);
    }
  });
};

/** Adds up a column over twenty pages: call by call, and in one `script_run`. Tokens count arguments and replies. */
export const script: Row = async ({ site, results, eachGenkan, times }) => {
  const urls = Array.from({ length: TABLE_PAGES }, (_, page) => site.url(`/orders?seed=p${page}&elements=250`));
  const cents = (text: string): number =>
    (text.match(/\$\d+\.\d\d/g) ?? []).reduce((sum, price) => sum + Math.round(Number(price.slice(1)) * 100), 0);
  const expected = cents(urls.map((_, page) => ordersPage(`p${page}`, 250).texts.join(' ')).join(' '));
  const code = `
    let total = 0;
    for (let page = 0; page < ${TABLE_PAGES}; page++) {
      await tools.page_navigate({ url: \`${site.origin}/orders?seed=p\${page}&elements=250\` });
      total += (${cents})((await tools.page_text({})).text);
    }
    return total;`;
  const ways = [
    {
      label: `A table of ${TABLE_PAGES} pages in separate calls`,
      calls: urls.flatMap((url) => [['page_navigate', { url }] as const, ['page_text', {}] as const]),
      total: cents,
    },
    { label: 'The same in one script_run', calls: [['script_run', { code }] as const], total: Number },
  ];
  for (const { label, calls, total } of ways) {
    const [time, tokens] = [results.measure(label, 'ms'), results.measure(label, 'tokens')];
    await eachGenkan(async (genkan) => {
      for (let round = times(5); round > 0; round--) {
        const replies = [];
        for (const [name, args] of calls) replies.push(await timed(genkan, [name, args]));
        const text = replies.map((reply) => reply.text).join('\n');
        verify(total(text) === expected, `the total is ${expected}, but the reply was ${text.slice(0, 200)}`);
        time(
          genkan.id,
          replies.reduce((sum, { ms }) => sum + ms, 0),
        );
        tokens(genkan.id, countTokens(JSON.stringify(calls) + text));
      }
    });
  }
};
