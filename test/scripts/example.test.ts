import { execFile } from 'node:child_process';
import { mkdtemp, readFile, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { createBroker } from '@genkan/node';
import { startSandbox } from 'genkan/testing';
import { expect, onTestFinished, test } from 'vitest';
import { ROOT, serve } from '../support/index.js';

test('the site adapter works a board that no snapshot can read, and its notes outlast the browser', async () => {
  const cwd = join(ROOT, 'examples/site-adapter');
  const extension = await mkdtemp(join(tmpdir(), 'genkan-adapter-'));
  const html = await readFile(join(cwd, 'board.html'), 'utf8');
  const site = await serve({
    '/': (_, response) => response.setHeader('content-security-policy', "script-src 'unsafe-inline'").end(html),
  });
  onTestFinished(() => Promise.all([site.close(), rm(extension, { recursive: true })]));
  await promisify(execFile)(process.execPath, ['build.js', extension], { cwd });
  await using box = await startSandbox({ extension, sites: { [site.origin]: 'ask' }, onPrompt: () => 'allow' });
  await using broker = await createBroker({ home: box.home });
  const session = broker.session();
  const call = (name, args) => session.call('page_tool_call', { name, args }).then(({ text }) => text, String);

  await session.call('tab_open', { url: site.url() });
  expect((await session.call('page_tools', {})).text).toMatch(/board\/cards.*\nboard\/move.*"doing".*\nnotes\/note/);
  expect(await call('board/move', { id: 1, column: 'done' })).toContain('"title":"Order paper","column":"done"');
  expect(box.prompts[0].text).toMatch(/board\/move.*"column": "done"/s);
  expect(await call('board/move', { id: 9, column: 'done' })).toMatch(/^EXECUTION_FAILED.*no card 9/);
  await call('notes/note', { id: 2, text: 'Ask the landlord' });

  await box.restartBrowser();
  await expect.poll(() => session.call('tab_open', { url: site.url() }), { timeout: 10_000 }).toHaveProperty('tabId');
  expect(await call('notes/note', { id: 2 })).toContain('"Ask the landlord"');
});
