import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { createBroker } from '@genkan/node';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { type Sandbox, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { CLI, connectMcp } from '../support/index.js';
import { output, programFolder } from './programs.js';

const folder = programFolder();
let box: Sandbox;

beforeAll(async () => {
  box = await startSandbox();
});
afterAll(() => box?.close());
beforeEach(() => {
  box.prompts.length = 0;
  box.onPrompt = () => 'deny';
});

const allowClients = () => {
  box.onPrompt = ({ kind }) => (kind === 'client' ? 'allow' : 'deny');
};
const asked = () => box.prompts.map(({ kind }) => kind);
const env = (more = {}) => ({ env: { GENKAN_HOME: box.home, ...more } });

const embedder = `import { createBroker } from '@genkan/node';
  const broker = await createBroker();
  console.log((await broker.session().dispatch('list_browsers')).content[0].text);`;
const SERVED = /\d+ tabs?/;

const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'Research agent', version: '1' } };
const requests = [
  { jsonrpc: '2.0', id: 1, method: 'initialize', params: hello },
  { jsonrpc: '2.0', method: 'notifications/initialized' },
  { jsonrpc: '2.0', id: 2, method: 'tools/call', params: { name: 'list_browsers', arguments: {} } },
]
  .map((request) => `${JSON.stringify(request)}\n`)
  .join('');

test('the paired program is served as itself, as a parent, and through npx', async () => {
  const broker = await createBroker({ home: box.home });
  onTestFinished(() => broker.close());
  expect((await broker.session().call('list_browsers')).browsers).toHaveLength(1);

  const cwd = join(folder.path, 'project');
  mkdirSync(join(cwd, 'node_modules/.bin'), { recursive: true });
  writeFileSync(join(cwd, 'node_modules/.bin/genkan'), `#!/bin/sh\n"${process.execPath}" "${CLI}"\n`, { mode: 0o755 });
  const offline = { npm_config_update_notifier: 'false', npm_config_offline: 'true' };
  const npx = { command: 'npx', args: ['--no', 'genkan'], cwd, ...env(offline) };
  for (const mcp of [box.mcp, npx]) {
    const client = await connectMcp({ mcp });
    onTestFinished(client.close);
    expect(await client.ok('list_browsers')).toMatch(SERVED);
  }
  expect(asked()).toEqual([]);
});

test('a 2026-07-28 client is served, in a session that has its name', async () => {
  const client = new Client({ name: 'Current', version: '1' }, { versionNegotiation: { mode: { pin: '2026-07-28' } } });
  await client.connect(new StdioClientTransport(box.mcp));
  onTestFinished(() => client.close());
  const { content } = await client.callTool({ name: 'list_browsers', arguments: {} });
  expect(content).toEqual([{ type: 'text', text: expect.stringMatching(SERVED) }]);
  await expect.poll(async () => JSON.stringify((await box.view()).sessions)).toContain('Current');
});

test("a script is refused until paired, and its pairing serves no other script, even under that script's name", async () => {
  const run = (script: string) => output(process.execPath, [script], env({ GENKAN_CLIENT_NAME: 'mailer' }));
  const [first, second] = [folder.write('first.mjs', embedder), folder.write('second.mjs', embedder)];
  expect(await run(first)).toMatch(/^CLIENT_NOT_PAIRED: /);
  expect(box.prompts[0].text).toContain(first);
  allowClients();
  expect(await run(first)).toMatch(SERVED);
  box.onPrompt = () => 'deny';
  expect(await run(first)).toMatch(SERVED);
  expect(await run(second)).toMatch(/^CLIENT_NOT_PAIRED: /);
  expect(asked()).toEqual(['client', 'client', 'client']);
});

test('a Python client is paired once, by its script', async () => {
  const script = folder.write(
    'agent.py',
    `import subprocess, sys
server = subprocess.Popen(sys.argv[1:3], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
server.stdin.write(sys.argv[3])
server.stdin.flush()
print(next(line for line in server.stdout if '"id":2' in line))
server.communicate()`,
  );
  allowClients();
  for (const _ of ['pairing', 'paired']) {
    expect(await output('python3', [script, process.execPath, CLI, requests], env())).toMatch(SERVED);
  }
  expect(asked()).toEqual(['client']);
  expect(box.prompts[0].text).toContain(script);
  expect(box.prompts[0].text).toContain(hello.clientInfo.name);
});

test('a native client is paired by its path', async () => {
  // awk keeps the server's stdin open until the answer has been written.
  const answers = folder.write('answers', '');
  const program = `BEGIN {
    server = "${process.execPath} ${CLI} > ${answers}"
    printf "%s", ENVIRON["REQUESTS"] | server
    fflush(server)
    system("for try in $(seq 300); do grep isError ${answers} && break; sleep 0.1; done")
  }`;
  allowClients();
  expect(await output('awk', [program], env({ REQUESTS: requests }))).toMatch(SERVED);
  expect(box.prompts).toMatchObject([{ kind: 'client', text: expect.stringContaining('awk') }]);
});

test('a bare interpreter is refused unasked, and can be paired by a token', async () => {
  const bare = (more = {}) =>
    output('sh', ['-c', 'echo "$1" | "$0" --input-type=module', process.execPath, embedder], {
      cwd: folder.path,
      ...env(more),
    });
  allowClients();
  expect(await bare()).toMatch(/^CLIENT_NOT_PAIRED: .*GENKAN_CLIENT_TOKEN/);
  expect(asked()).toEqual([]);
  expect(await bare({ GENKAN_CLIENT_TOKEN: 'the-first-long-token' })).toMatch(SERVED);
  box.onPrompt = () => 'deny';
  expect(await bare({ GENKAN_CLIENT_TOKEN: 'the-second-long-token' })).toMatch(/^CLIENT_NOT_PAIRED: /);
});

test('a client that is revoked is refused at once, and asks nobody', async () => {
  const script = folder.write(
    'revoked.mjs',
    `import { createBroker, openTrustStore } from '@genkan/node';
    const session = (await createBroker({ name: 'short-lived' })).session();
    await session.call('tab_list');
    const trust = openTrustStore();
    await trust.restrict({ type: 'client_revoke', id: trust.read().clients.find(({ name }) => name === 'short-lived').id });
    console.log((await session.dispatch('tab_list')).content[0].text);`,
  );
  allowClients();
  expect(await output(process.execPath, [script], env())).toMatch(/^CLIENT_NOT_PAIRED: The person revoked/);
  expect(asked()).toEqual(['client']);
});
