import { execFile } from 'node:child_process';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { openTrustStore } from '@genkan/node';
import { type Sandbox, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { connectMcp, ROOT, runInPty, type Site, serve } from '../support/index.js';

const example = (path) => join(ROOT, 'examples', path);
const node = (args, options = {}) => promisify(execFile)(process.execPath, args, options);

let folder: string;
let site: Site;
let box: Sandbox;

beforeAll(async () => {
  folder = await mkdtemp(join(tmpdir(), 'genkan-examples-'));
  site = await serve({
    '/': `<h1>Inbox</h1>${['Invoice', 'Lunch']
      .map(
        (subject) =>
          `<p data-subject="${subject}">${subject} <button class="archive" onclick="this.parentNode.remove()">Archive</button>`,
      )
      .join('')}`,
  });
  await node(['build.js', join(folder, 'extension')], { cwd: example('custom-extension') });
  box = await startSandbox({ extension: join(folder, 'extension'), sites: { [site.origin]: 'ask' } });
});

afterAll(async () => {
  await Promise.all([box?.close(), site?.close()]);
  await rm(folder, { recursive: true, force: true });
});

const allowOnlyPairing = ({ kind }) => (kind === 'client' ? 'allow' : 'deny');

test('the agent loop is paired, reads a page, and hands a refusal to the model', async () => {
  const turns = [
    { type: 'tool_use', id: 'a', name: 'tab_open', input: { url: site.url() } },
    { type: 'tool_use', id: 'b', name: 'page_click', input: { selector: '[data-subject=Lunch] button' } },
    { type: 'tool_use', id: 'c', name: 'page_text', input: {} },
    { type: 'text', text: 'You have two messages.' },
  ];
  const requests = [];
  const model = await serve({
    '/v1/messages': async (request, response) => {
      const turn = turns[requests.push(await json(request)) - 1];
      response.setHeader('content-type', 'application/json');
      response.end(JSON.stringify({ type: 'message', role: 'assistant', content: [turn] }));
    },
  });
  onTestFinished(model.close);
  box.onPrompt = allowOnlyPairing;

  const env = { GENKAN_HOME: box.home, ANTHROPIC_API_KEY: 'stand-in', ANTHROPIC_BASE_URL: model.origin };
  const { stdout } = await node([example('agent-loop/agent.js'), 'Read my inbox'], { env });

  expect(stdout).toBe('You have two messages.\n');
  expect(box.prompts[0]).toEqual({ kind: 'client', text: expect.stringContaining('agent.js') });
  expect(requests[0].tools.map(({ name }) => name)).toContain('page_snapshot');
  const [, click, read] = requests.slice(1).map(({ messages }) => messages.at(-1).content[0]);
  expect(click).toMatchObject({
    tool_use_id: 'b',
    is_error: true,
    content: [{ text: expect.stringMatching(/^USER_DENIED/) }],
  });
  expect(read.content[0].text).toMatch(/Invoice.*Lunch/s);
});

test('an existing MCP server serves its own tool beside the browser’s', async () => {
  box.onPrompt = allowOnlyPairing;
  const mcp = await connectMcp({ mcp: { ...box.mcp, args: [example('mcp-server/server.js')] } });
  onTestFinished(mcp.close);
  expect(await mcp.ok('note_add', { text: 'Check the inbox' })).toBe('Check the inbox');
  await mcp.ok('tab_open', { url: site.url() });
  expect(await mcp.ok('page_snapshot')).toContain('button "Archive" @');
});

test('a custom extension’s tool is listed, and runs only when the person confirms it', async () => {
  const mcp = await connectMcp(box);
  onTestFinished(mcp.close);
  await mcp.ok('tab_open', { url: site.url() });
  expect((await mcp.client.listTools()).tools.map(({ name }) => name)).toContain('mail_archive');

  box.onPrompt = ({ text }) => (text.includes('Archive “Lunch”') ? 'allow' : 'deny');
  expect((await mcp.call('mail_archive', { subject: 'Invoice' })).text).toMatch(/^USER_DENIED/);
  expect(await mcp.ok('mail_archive', { subject: 'Lunch' })).toBe('{"archived":true}');
  const inbox = await mcp.ok('page_text');
  expect(inbox).toContain('Invoice');
  expect(inbox).not.toContain('Lunch');
});

test('a service without a browser answers a program once the person allows it, until a kill', async () => {
  const service = runInPty(process.execPath, [example('attested-service/service.js'), folder]);
  onTestFinished(service.kill);
  await service.waitFor('Listening.');
  async function visit(typed) {
    const client = node([example('attested-service/client.js'), folder]);
    if (typed) await service.waitFor(/client\.js"\nType "allow"/).then(() => service.write(`${typed}\r`));
    return (await client).stdout;
  }

  expect(await visit('no')).toMatch(/^USER_DENIED/);
  expect(await visit('allow')).toBe('Hello, client.js. You are known by your script.\n');
  expect(await visit()).toMatch(/^Hello/);
  await openTrustStore({ home: folder }).restrict({ type: 'kill' });
  expect(await visit()).toMatch(/^BRIDGE_KILLED/);
});
