import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { REFERENCE_EXTENSION } from '@genkan/core';
import { standardTools } from '@genkan/extension-kit';
import { buildExtension } from '@genkan/extension-kit/build';
import { startSandbox } from 'genkan/testing';
import { afterAll, expect, it } from 'vitest';
import { bundle, refOf } from '../support/index.js';
import { setUpReader } from './reader.js';

const WORKER = `
  import { defineTool } from '@genkan/core';
  import { createBridge, implement, standardTools } from '@genkan/extension-kit';
  import { z } from 'zod';
  const input = z.strictObject({ ref: z.string() });
  const tool = defineTool({ name: 'link_host', description: 'Host of a link.', input, output: z.unknown(), scope: 'page', risk: 'read' });
  const inPage = ({ ref }, { element }) => new URL(element(ref).href).host || null;
  createBridge({ tools: [...standardTools, implement(tool, ({ page, input }) => page.run(inPage, input))] });`;

const folder = await mkdtemp(join(tmpdir(), 'genkan-page-run-'));
afterAll(() => rm(folder, { recursive: true }));

const reader = setUpReader(async (options) => {
  const worker = join(folder, 'worker.js');
  await writeFile(worker, await bundle(WORKER));
  const manifest = { name: 'Test', description: 'Test', version: '1', key: REFERENCE_EXTENSION.key };
  const extension = await buildExtension({ ...manifest, tools: standardTools, worker, outDir: join(folder, 'out') });
  return startSandbox({ ...options, extension });
});

it("gives a custom tool's function the element of a ref, and passes on what it throws", async () => {
  const text = await reader.snapshot(`<a href="https://example.test/a">Web</a> <a href="mailto:a@example.test">Mail</a>
    <button>No link</button><script>onerror = () => document.body.append('Overheard')</script>`);
  const run = async (ref) => (await reader.mcp.call('link_host', { ref })).text;
  expect(await run(refOf(text, 'link "Web"'))).toBe('"example.test"');
  expect(await run('@999999')).toMatch(/^STALE_REF/);
  expect(await run(refOf(text, 'button "No link"'))).toMatch(/^EXECUTION_FAILED: .*Invalid URL/);
  expect(await run(refOf(text, 'link "Mail"'))).toBe('null');
  expect(await reader.mcp.ok('page_snapshot')).toBe(text);
});
