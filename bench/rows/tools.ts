import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { LIMITS } from '@genkan/core';
import { createBroker, openTrustStore, type Session } from '@genkan/node';
import { createScratch } from '../../packages/cli/src/testing/scratch.js';
import type { Mcp } from '../../test/support/index.js';
import { type Contender, findRef, timed } from '../contender.js';
import { translation } from '../equivalents.js';
import { GENKAN, openTab } from '../genkan.js';
import { median, type Recorder } from '../results.js';
import { type Bench, type Row, verify } from './row.js';
import { type Stage, TOOL_CASES } from './tool-cases.js';

const SIZES = [1000, 10_000] as const;
/** The most that ten times the input may cost. */
const GROWTH_LIMIT = 12;

/** A contender whose calls go through the library, and not through its MCP server. */
function throughLibrary(genkan: Contender, session: Session): Contender {
  const call: Mcp['call'] = async (name, args) => {
    const { content, isError } = await session.dispatch(name, args);
    return { content, isError, text: content.map((block) => ('text' in block ? block.text : '')).join('\n') };
  };
  const library: Contender = {
    ...genkan,
    mcp: { ...genkan.mcp, call, ok: async (name, args = {}) => (await timed(library, [name, args])).text },
  };
  return library;
}

/** Runs every tool on a page of one size, for those of `players` that have it. Gives each tool's times. */
async function survey(
  { site, results, interleave, inFront }: Bench,
  players: Map<string, Contender>,
  { size, file, way }: { size: number; file: string; way: string },
): Promise<Map<string, Recorder>> {
  const url = site.url(`/workshop?size=${size}`);
  const snapshots = new Map<string, string>();
  const tabs = new Map<Contender, number>();
  const timings = new Map<string, Recorder>();

  async function call(player: Contender, tool: string, args = {}): ReturnType<typeof timed> {
    const translate = translation(player, tool);
    verify(translate, `it has an equivalent of ${tool}`);
    return timed(player, translate(args));
  }

  for (const player of players.values()) {
    if (player.box) tabs.set(player, await openTab(player.mcp, url, inFront));
    else await call(player, 'page_navigate', { url });
    snapshots.set(player.id, (await call(player, 'page_snapshot', { maxTokens: LIMITS.replyTokensMax })).text);
  }

  for (const [tool, { run, prompts, needsTrustedInput }] of Object.entries(TOOL_CASES)) {
    const label = `${tool}${prompts ? ' with its prompt' : ''} (${size.toLocaleString('en')} elements${way})`;
    const compared = [...players.values()].some((player) => !player.box && translation(player, tool));
    const record = results.measure(label, 'ms', compared && !needsTrustedInput ? { goal: 1 } : {});
    const rounds = new Map<string, number>();
    timings.set(tool, record);
    await interleave(prompts ? 1 : 5, [record], async ({ id }, { isWarmUp }) => {
      const player = players.get(id);
      if (!player || !translation(player, tool) || (needsTrustedInput && GENKAN[id] === false)) return;
      const round = rounds.get(id) ?? 0;
      rounds.set(id, round + 1);
      const stage: Stage = {
        size,
        round,
        url,
        file,
        ref: (role, name) => findRef(player, snapshots.get(id) ?? '', role, name),
        call: async (name, args) => (await call(player, name, args)).text,
        async time(args, shown = '') {
          const { ms, text } = await call(player, tool, args);
          verify(text.includes(shown), `the reply holds "${shown}", but it was ${text.slice(0, 200)}`);
          if (!isWarmUp) record(id, ms);
        },
        // The page says the same in later rounds, so only the first proves anything.
        saw: async (what) => isWarmUp && call(player, 'page_wait_for', { text: `The page saw: ${what}.` }),
      };
      await run(stage).catch((error: Error) => Promise.reject(new Error(`${label}: ${error.message}`)));
    });
  }
  for (const [player, tabId] of tabs) await call(player, 'tab_close', { tabId });
  return timings;
}

/** Looks for the worst gap: each tool beside the peers' equivalents, on ten times the input, and through the library. */
export const tools: Row = async (bench) => {
  const { site, results, contenders, inFront } = bench;
  const undo: (() => Promise<unknown>)[] = [];
  try {
    const scratch = await createScratch();
    undo.push(scratch.remove);
    const libraries = new Map<string, Contender>();
    for (const genkan of contenders) {
      const { id, box, mcp } = genkan;
      if (!box) continue;
      const { pageEval, confirmPageEval, fileUpload, uploadRoots } = openTrustStore({ home: box.home }).read().policy;
      await box.setPolicy({ pageEval: true, confirmPageEval: false, fileUpload: true, uploadRoots: [scratch.path] });
      box.onPrompt = () => 'allow';
      const broker = await createBroker({ home: box.home });
      libraries.set(id, throughLibrary(genkan, broker.session()));
      undo.push(async () => {
        await broker.close();
        box.onPrompt = undefined;
        await box.setPolicy({ pageEval, confirmPageEval, fileUpload, uploadRoots });
        await openTab(mcp, site.url('/blank'), inFront);
      });
    }

    const bySize: Map<string, Recorder>[] = [];
    for (const size of SIZES) {
      const file = join(scratch.path, `${size}.txt`);
      await writeFile(file, Buffer.alloc(size * 100, 'text '));
      bySize.push(await survey(bench, new Map(contenders.map((one) => [one.id, one])), { size, file, way: '' }));
      await survey(bench, libraries, { size, file, way: ', library' });
    }
    for (const [tool, { needsTrustedInput }] of Object.entries(TOOL_CASES)) {
      const options = needsTrustedInput ? {} : { limit: GROWTH_LIMIT };
      const growth = results.measure(`${tool}, cost of ten times the input`, 'times', options);
      for (const id of libraries.keys()) {
        const [small, large] = bySize.map((timings) => median(timings.get(tool)?.measure.samples[id]));
        if (small && large) growth(id, large / small);
      }
    }
  } finally {
    for (const step of undo.reverse()) await step();
  }
};
