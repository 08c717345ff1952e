import { createBroker } from '@genkan/node';
import { startSandbox } from 'genkan/testing';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../support/index.js';
import { watchWorkerHeap } from './worker-heap.js';

const ROUNDS = 3;
const PAGE = `<!doctype html><title>Desk</title><input><button onclick="fetch('/')">Go</button><a href="/next">Next</a>
  <p id=ask onclick="confirm('Sure?')">Ask</p><iframe srcdoc="<button>Inner</button>"></iframe>`;

/** One agent's whole visit, with calls that succeed, are refused, time out and are given up. */
async function visit(broker, url) {
  const session = broker.session();
  const fails = (...call) => expect(session.call(...call)).rejects.toThrow();
  const { tabId } = await session.call('tab_open', { url });
  for (const tool of ['page_snapshot', 'page_snapshot_precise', 'page_screenshot', 'console_get', 'storage_get'])
    await session.call(tool, {});
  await session.call('page_fill', { selector: 'input', value: 'tea' });
  await session.call('page_batch', { steps: [{ tool: 'page_click', args: { selector: 'body > button' } }] });
  await session.call('page_hover', { selector: 'a' });
  await session.call('page_click', { selector: '#ask' });
  await session.call('page_handle_dialog', { action: 'dismiss' });
  await fails('page_click', { selector: '#absent' });
  await fails('page_wait_for', { text: 'Never', timeoutMs: 20 });
  await fails('page_wait_for', { text: 'Never' }, { signal: AbortSignal.timeout(50) });
  await session.call('page_click', { selector: 'a' });
  await session.call('page_back', {});
  await session.call('tab_close', { tabId });
  await session.close();
}

test('agents that come and go leave no listener, promise or other object in the worker', async () => {
  const site = await serve({ '/': PAGE, '/next': 'Next' });
  onTestFinished(() => site.close());
  const box = await startSandbox({ sites: { [site.origin]: 'act' }, policy: { cdpMode: true } });
  onTestFinished(() => box.close());
  const broker = await createBroker({ home: box.home });
  onTestFinished(() => broker.close());
  const count = await watchWorkerHeap(box);
  const countAfter = async (visits) => {
    for (let done = 0; done < visits; done++) await visit(broker, site.url('/'));
    return count();
  };

  // What is built on first use may come in any visit, but only a leak grows both times.
  const [first, second, third] = [await countAfter(1), await countAfter(ROUNDS), await countAfter(ROUNDS)];
  const leaked = Object.keys(first).filter(
    (kind) => Math.min(second[kind] - first[kind], third[kind] - second[kind]) >= ROUNDS,
  );
  expect(leaked, JSON.stringify([first, second, third])).toEqual([]);
}, 120_000);
