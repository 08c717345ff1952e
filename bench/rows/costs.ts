import { setTimeout as sleep } from 'node:timers/promises';
import type { View } from '@genkan/extension-kit';
import { admit, attestSelf, openTrustStore, type PairedClient, type Restriction } from '@genkan/node';
import type { Sandbox } from 'genkan/testing';
import { until } from '../../packages/cli/src/testing/until.js';
import { timed } from '../contender.js';
import { openTab } from '../genkan.js';
import { ordersPage } from '../pages.js';
import { countTokens } from '../results.js';
import { type Row, verify } from './row.js';

const TABLE_PAGES = 20;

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

interface Cut {
  label: string;
  code: string;
  take(client: PairedClient): Restriction;
  /** Grants it again, and accepts that in the browser. */
  giveBack(box: Sandbox, client: PairedClient): Promise<unknown>;
  /** Whether the browser has heard of it. */
  shows(view: View): boolean;
}

/** From taking power away, in another process than the server, to the client holding the refusal of a call in flight. */
const cut =
  ({ label, code, take, giveBack, shows }: Cut): Row =>
  async ({ site, results, eachGenkan, times, inFront }) => {
    const latency = results.measure(`${label} to the end of a call in flight`, 'ms');
    await eachGenkan(async ({ id, box, mcp }) => {
      const trust = openTrustStore({ home: box.home });
      const client = admit(trust.read(), await attestSelf({ home: box.home }));
      for (let round = times(5); round > 0; round--) {
        await mcp.ok('page_navigate', { url: site.url('/blank') });
        const waiting = mcp
          .call('page_wait_for', { text: 'never shown' })
          .then(({ text }) => ({ text, end: performance.now() }));
        await sleep(300);
        const start = performance.now();
        await trust.restrict(take(client));
        const { text, end } = await waiting;
        await until('the browser to hear of it', async () => shows(await box.view()));
        await giveBack(box, client);
        await openTab(mcp, site.url('/blank'), inFront);
        verify(text.startsWith(code) && end > start, `the call ended with ${code}, but it said ${text}`);
        latency(id, end - start);
      }
    });
  };

export const kill = cut({
  label: 'Kill',
  code: 'BRIDGE_KILLED',
  take: () => ({ type: 'kill' }),
  async giveBack(box) {
    await box.grant({ type: 'kill_release' });
    const { digest } = await until('the release to reach the browser', async () => (await box.view()).pending);
    await box.request('grants_accept', { digest });
  },
  shows: ({ killed }) => killed,
});

export const revoke = cut({
  label: 'Revoking a client',
  code: 'CLIENT_NOT_PAIRED',
  take: ({ id }) => ({ type: 'client_revoke', id }),
  async giveBack(box, { id, name, anchor }) {
    await box.grant({ type: 'client_pair', name, anchor });
    await until('the pairing to reach the browser', async () => (await box.view()).clients.length > 0);
    await box.request('client_accept', { id });
  },
  shows: ({ clients }) => clients.length === 0,
});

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
      for (let round = times(3); round > 0; round--) {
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
