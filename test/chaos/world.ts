import { setTimeout as sleep } from 'node:timers/promises';
import { createNonce } from '@genkan/core/protocol';
import { type Anchor, openTrustStore, type TrustStore } from '@genkan/node';
import { listConnectedBrowsers, tokenAnchor } from '@genkan/node/admin';
import { type PromptHandler, type Sandbox, startSandbox } from 'genkan/testing';
import type { Browser } from '../../packages/cli/src/testing/browser.js';
import type { OptionsPage } from '../../packages/cli/src/testing/options-page.js';
import type { Site } from '../support/index.js';
import { Agent, type Workplace } from './agent.js';
import { startLibrary, startMcp } from './clients.js';
import { type Disk, mountSmallDisk } from './disk.js';
import type { Judge } from './judge.js';
import { groupOf, kill } from './processes.js';
import { seeded } from './random.js';
import { serveWitness } from './site.js';

const CLIENTS = 8;
const PATIENCE_MS = 100_000;

/** Waits for a condition, and takes a failure to check it for a no. */
export async function until(what: string, holds: () => unknown, ms = PATIENCE_MS): Promise<void> {
  let failure = '';
  const deadline = performance.now() + ms;
  do {
    try {
      if (await holds()) return;
    } catch (error) {
      failure = ` (${error})`;
    }
    await sleep(25);
  } while (performance.now() < deadline);
  throw new Error(`Waited ${ms} ms in vain for ${what}${failure}`);
}

/** Two profiles on one home, eight paired clients, a site, and the person who looks after them. */
export class World {
  readonly boxes: Sandbox[] = [];
  readonly agents: Agent[] = [];
  readonly anchors = new Map<Agent, Anchor>();
  /** Each browser's host, as long as no fault should have ended it. */
  readonly hosts = new Map<Sandbox, number | undefined>();
  /** The process group of every browser so far. Its hosts are in it too. */
  readonly groups = new Set<number>();
  site!: Site;
  trust!: TrustStore;
  disk: Disk | undefined;

  constructor(readonly judge: Judge) {}

  async open(seed: number, onCall: Workplace['onCall']): Promise<void> {
    const { judge, url } = this;
    this.site = await serveWitness((action) => judge.witness(action));
    // The person hands over no tab, turns a revoked client away, and answers all else on the options page.
    const isRevoked = (): boolean =>
      this.agents.some((agent) => !this.trust.read().clients.some(({ name }) => name === agent.name));
    const onPrompt: PromptHandler = ({ kind }) =>
      kind === 'action' || (kind === 'client' && isRevoked()) ? 'close' : new Promise(() => {});
    const options = { sites: { [this.site.origin]: 'act' as const }, onPrompt };
    const first = await startSandbox({ ...options, policy: { cdpMode: true } });
    this.boxes.push(first);
    await first.restartBrowser(() => {
      this.disk = mountSmallDisk(first.home);
    });
    judge.report.smallDisk = this.disk !== undefined;
    this.boxes.push(await first.addProfile(options));
    // Chrome saves a site's permission some seconds late, or as it quits. A kill before that would take it away again.
    await this.boxes[1].restartBrowser();
    this.trust = openTrustStore({ home: first.home });
    await Promise.all(this.boxes.map((box) => this.welcome(box)));

    const browsers = Object.values(this.trust.read().browsers).map(({ label }) => label);
    const hire = async (index: number): Promise<void> => {
      const [name, start] = index % 2 ? [`mcp${index}`, startMcp] : [`lib${index}`, startLibrary];
      const token = createNonce();
      const mcp = { ...first.mcp, env: { ...first.mcp.env, GENKAN_CLIENT_TOKEN: token } };
      // Node warns of leaked listeners on stderr.
      const launch = () => start(mcp, (data) => /Warning|Error/.test(`${data}`) && judge.fail(`${name} said: ${data}`));
      const agent = new Agent(name, launch, seeded(`${seed} ${name}`), { browsers, url, judge, onCall });
      this.anchors.set(agent, tokenAnchor(token));
      agent.client = await launch();
      this.agents[index] = agent;
      await this.pair(agent);
    };
    await Promise.all(Array.from({ length: CLIENTS }, (_, index) => hire(index)));
    await this.accept();
  }

  readonly url = (tab: string): string => this.site.url(`/page?tab=${tab}`);

  /** The person looks at a page of the same site, where a stray call would find every selector. */
  async welcome(box: Sandbox): Promise<void> {
    this.groups.add(box.pid);
    await box.openUserTab(this.url('person'));
  }

  hostOf(box: Sandbox): number | undefined {
    return listConnectedBrowsers(box.home).find(({ pid }) => groupOf(pid) === box.pid)?.pid;
  }

  /** Notes that a fault is about to end this browser's host. */
  losingHost(box: Sandbox): Sandbox {
    this.hosts.delete(box);
    return box;
  }

  pair(agent: Agent): Promise<void> {
    return this.boxes[0].grant({ type: 'client_pair', name: agent.name, anchor: this.anchors.get(agent) as Anchor });
  }

  /** Accepts in each browser all that the record grants. */
  async accept(): Promise<void> {
    const expected = this.trust.read().clients.length;
    const acceptOn = (page: OptionsPage): Promise<unknown> =>
      page.waitForView('the browser to serve again', async ({ host, killed, pending, clients }) => {
        const waiting = clients.filter(({ accepted }) => !accepted);
        if (pending) await page.request('grants_accept', { digest: pending.digest });
        for (const { id } of waiting) await page.request('client_accept', { id });
        return host.state === 'pinned' && !killed && !pending && clients.length === expected;
      });
    // One visit to the options page costs less than a visit for each request.
    await Promise.all(this.boxes.map((box) => (box as unknown as Browser).onOptions(acceptOn)));
  }

  /** Closes the tabs that agents have left behind, and sees that the person's own was left alone. */
  async tidy(): Promise<void> {
    for (const box of this.boxes) {
      const tabs = await box.evaluate(() => chrome.tabs.query({}));
      if (!tabs.some(({ url, active }) => active && url === this.url('person')))
        this.judge.fail(`The person's tab is no longer in front: ${JSON.stringify(tabs.map(({ url }) => url))}`);
      const inUse = ['person', ...this.agents.map(({ tabName }) => tabName)].map(this.url);
      const ids = tabs.filter(({ url = '' }) => url.startsWith('http') && !inUse.includes(url)).map(({ id }) => id);
      await box.evaluate((ids) => void Promise.allSettled(ids.map((id) => chrome.tabs.remove(id as number))), ids);
    }
  }

  async close(): Promise<void> {
    for (const { client } of this.agents.filter(Boolean))
      if (groupOf(client.pid) === groupOf(process.pid)) kill(client.pid);
    await this.disk?.unmount();
    await this.site?.close();
    await this.boxes[0]?.close().catch((error) => this.judge.fail(`The sandbox failed: ${error.stack}`));
  }
}
