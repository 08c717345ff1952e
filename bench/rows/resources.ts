import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Call, type Contender, findRef, timed } from '../contender.js';
import { median } from '../results.js';
import { type Row, verify } from './row.js';

const MEMORY_LIMIT_MB = 150;
/** Resident memory rises and falls by about this much between garbage collections. */
const FLAT_MB = 8;
/** V8 tidies up for a while after work stops. */
const REST_MS = 20_000;
const IDLE_MS = 20_000;

type Part = 'server' | 'host' | 'extension';

/** The MCP server, the native host, which is the browser's child, and the browser's processes for extensions. */
function processesOf({ mcp, box }: Required<Contender>): Record<Part, { pid: number; megabytes: number }[]> {
  const all = execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,pgid=,rss=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .map(([pid, parent, group, kilobytes, ...args]) => ({
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      megabytes: Number(kilobytes) / 1024,
      args,
    }));
  const parts = {
    server: all.filter(({ pid }) => pid === mcp.pid),
    host: all.filter(({ parent, args }) => parent === box.pid && args.includes('host')),
    extension: all.filter(({ group, args }) => group === box.pid && args.includes('--extension-process')),
  };
  for (const [part, found] of Object.entries(parts)) verify(found.length > 0, `the ${part} is running`);
  return parts;
}

const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);

function residentMegabytes(genkan: Required<Contender>): number {
  const { server, host } = processesOf(genkan);
  return sum([...server, ...host].map(({ megabytes }) => megabytes));
}

/** After the large pages, and then through two halves of a long run of reading and acting calls. */
export const memory: Row = async ({ site, results, eachGenkan, times }) => {
  const half = times(5000);
  const count = (calls: number): string => calls.toLocaleString('en');
  const limit = MEMORY_LIMIT_MB;
  const afterPages = results.measure('Server and host after the large pages', 'MB', { limit });
  const midway = results.measure(`The same after ${count(half)} more calls`, 'MB', { limit });
  const atEnd = results.measure(`The same after ${count(2 * half)} more calls`, 'MB', { limit });
  const growth = results.measure(`Growth over those ${count(2 * half)} calls`, 'MB', { limit: FLAT_MB });
  await eachGenkan(async (genkan) => {
    const { id, dialect } = genkan;
    for (const elements of [5000, 50_000]) {
      await timed(genkan, dialect.navigate(site.url(`/orders?seed=memory&elements=${elements}`)));
      await timed(genkan, dialect.snapshot());
    }
    const start = residentMegabytes(genkan);
    afterPages(id, start);

    await timed(genkan, dialect.navigate(site.url('/widgets')));
    const { text: page } = await timed(genkan, dialect.snapshot());
    const reads: Call[] = [dialect.snapshot(), ['page_text', {}], ['page_find', { text: 'Note' }], ['tab_list', {}]];
    const mix = [
      dialect.click(findRef(genkan, page, 'button', 'Add one')),
      ...reads,
      dialect.fill(findRef(genkan, page, 'textbox', 'Note'), 'a note'),
      ...reads,
    ];
    /** Makes the calls, and gives the median of readings spread over the last fifth of them. */
    async function work(): Promise<number> {
      const readings: number[] = [];
      for (let left = half; left > 0; left--) {
        await timed(genkan, mix[left % mix.length] as Call);
        if (left <= half / 5 && left % (half / 50) === 0) readings.push(residentMegabytes(genkan));
      }
      return median(readings) as number;
    }
    const [first, second] = [await work(), await work()];
    midway(id, first);
    atEnd(id, second);
    growth(id, second - start);
  }, 'together');
};

/** The processor time of all of a process's threads. Only Linux counts it finely enough. */
const cpuMs = (pid: number): number =>
  sum(
    readdirSync(`/proc/${pid}/task`).map(
      (thread) => Number.parseInt(readFileSync(`/proc/${pid}/task/${thread}/schedstat`, 'utf8'), 10) / 1e6,
    ),
  );

/** What each part uses while a client stays connected, owns a tab, and does nothing. */
export const idle: Row = async ({ site, results, eachGenkan }) => {
  const rows = (['server', 'host', 'extension'] as const).map((part) => ({
    part,
    record: results.measure(`Processor time of the ${part} in ${IDLE_MS / 1000} idle seconds`, 'ms'),
  }));
  await eachGenkan(async (genkan) => {
    await timed(genkan, genkan.dialect.navigate(site.url('/widgets')));
    await timed(genkan, ['page_click', { selector: 'button' }]);
    await sleep(REST_MS);
    const processes = processesOf(genkan);
    await Promise.all(
      rows.map(async ({ part, record }) => {
        const used = (): number => sum(processes[part].map(({ pid }) => cpuMs(pid)));
        const before = used();
        await sleep(IDLE_MS);
        record(genkan.id, used() - before);
      }),
    );
  }, 'together');
};
