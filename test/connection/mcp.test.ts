import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { LIMITS } from '@genkan/core';
import { createBroker, openTrustStore } from '@genkan/node';
import { registerTools } from '@genkan/node/mcp';
import { Client as CurrentClient } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { InMemoryTransport } from '@modelcontextprotocol/sdk/inMemory.js';
import { McpServer as OlderServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { ToolListChangedNotificationSchema } from '@modelcontextprotocol/sdk/types.js';
import { McpServer } from '@modelcontextprotocol/server';
import { getEncoding } from 'js-tiktoken';
import { expect, onTestFinished, test, vi } from 'vitest';
import { CLI, connectMcp } from '../support/index.js';
import { household } from '../trust/support/home.js';
import { startPinnedHost } from '../trust/support/stand-in.js';
import { output, programFolder } from './programs.js';

const folder = programFolder();

function server(name: string) {
  const home = join(folder.path, name);
  return {
    home,
    trust: openTrustStore({ home }),
    mcp: { command: process.execPath, args: [CLI, 'mcp'], env: { GENKAN_HOME: home } },
  };
}

const names = ({ tools }: { tools: { name: string }[] }) => tools.map(({ name }) => name);
const disable = (tool: string) => ({ type: 'policy_restrict' as const, patch: { disabledTools: [tool] } });

test('with no browser, the list is short and follows policy, and each refusal is typed', async () => {
  const { trust, mcp } = server('list');
  const { client, call, close } = await connectMcp({ mcp });
  onTestFinished(close);
  const list = await client.listTools();
  expect(names(list)).toContain('page_click');
  expect(names(list)).not.toContain('page_eval');
  const text = JSON.stringify(list) + client.getInstructions();
  expect(getEncoding('o200k_base').encode(text).length).toBeLessThanOrEqual(2300);

  expect((await call('page_eval', { code: '1' })).text).toMatch(/^TOOL_DISABLED: /);
  expect((await call('no_such_tool')).text).toMatch(/^INVALID_ARGUMENT: There is no tool/);
  expect((await call('tab_open', { uri: 1 })).text).toMatch(/^INVALID_ARGUMENT: .*tab_open takes url, browser/);
  expect((await call('page_fill', { ref: 1, value: 'x'.repeat(LIMITS.requestBytes) })).text).toMatch(/^TOO_LARGE: /);
  await expect(call('page_fill', { value: 'x'.repeat(LIMITS.mcpLineBytes) })).rejects.toThrow(/TOO_LARGE/);

  const changed = new Promise((resolve) => client.setNotificationHandler(ToolListChangedNotificationSchema, resolve));
  await trust.restrict(disable('page_click'));
  await changed;
  expect(names(await client.listTools())).not.toContain('page_click');

  const waitingForBrowser = call('tab_list');
  await trust.restrict({ type: 'kill' });
  expect(await waitingForBrowser).toMatchObject({ isError: true, text: expect.stringMatching(/^BRIDGE_KILLED: /) });
  expect((await trust.audit.read(10)).filter(({ surface }) => surface === 'broker')).toEqual(
    expect.arrayContaining([
      expect.objectContaining({ tool: 'page_eval', outcome: 'TOOL_DISABLED' }),
      expect.objectContaining({ tool: 'tab_list', outcome: 'BRIDGE_KILLED' }),
    ]),
  );
});

test('a 2026-07-28 client lists, calls, and hears of changes', async () => {
  const { trust, mcp } = server('current');
  const heard: string[][] = [];
  const client = new CurrentClient(
    { name: 'test', version: '1' },
    {
      versionNegotiation: { mode: { pin: '2026-07-28' } },
      listChanged: { tools: { onChanged: (_, tools) => heard.push(names({ tools: tools ?? [] })) } },
    },
  );
  await client.connect(new StdioClientTransport(mcp));
  onTestFinished(() => client.close());
  expect(client.getNegotiatedProtocolVersion()).toBe('2026-07-28');
  expect(names(await client.listTools())).toContain('tab_open');
  await trust.restrict(disable('tab_open'));
  await expect.poll(() => heard.at(-1), { timeout: 10_000 }).toContain('tab_list');
  expect(heard.at(-1)).not.toContain('tab_open');
  expect(await client.callTool({ name: 'tab_open', arguments: {} })).toMatchObject({ isError: true });
});

test('malformed lines are answered, stdout is all protocol, and the end of stdin ends the server', async () => {
  const { mcp } = server('raw');
  const child = spawn(mcp.command, mcp.args, { env: mcp.env });
  const exited = once(child, 'exit');
  const hello = { protocolVersion: '2024-11-05', capabilities: {}, clientInfo: { name: 'raw', version: '1' } };
  const request = (id: number, method: string, params = {}) => JSON.stringify({ jsonrpc: '2.0', id, method, params });
  const lines = [
    `\uFEFF${request(1, 'initialize', hello)}`,
    '{oops',
    '',
    '{"id":2}',
    request(3, 'nothing'),
    request(4, 'tools/list'),
    request(5, 'tools/call', { name: 7 }),
    request(6, 'tools/call', { name: 'tab_list', arguments: [] }),
    request(7, 'resources/list'),
  ];
  child.stdin.end(lines.join('\r\n'));
  const answers = new Map();
  for await (const line of createInterface(child.stdout)) {
    const { id, error, result } = JSON.parse(line);
    answers.set(id, error?.code ?? Object.keys(result)[0]);
  }
  expect(Object.fromEntries(answers)).toEqual({
    null: -32700,
    1: 'protocolVersion',
    2: -32600,
    3: -32601,
    4: 'tools',
    5: -32602,
    6: -32602,
    7: -32601,
  });
  expect(await exited).toEqual([0, null]);
});

test.each([
  ['the current SDK', McpServer],
  ['@modelcontextprotocol/sdk', OlderServer],
])('registerTools joins a server of %s', async (line, Server) => {
  const { home, trust } = server(line);
  const broker = await createBroker({ home });
  onTestFinished(() => broker.close());
  const own = new Server({ name: 'own', version: '1' }) as OlderServer;
  own.registerTool('mine', {}, () => ({ content: [] }));
  registerTools(own, broker.session());
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await Promise.all([own.connect(far), client.connect(near)]);

  const list = await client.listTools();
  expect(names(list)).toEqual(['mine', ...names(broker)]);
  expect(list.tools.find(({ name }) => name === 'tab_close')?.inputSchema).toMatchObject({
    properties: { tabId: { type: 'integer' } },
    required: ['tabId'],
  });
  const { content } = await client.callTool({ name: 'tab_close', arguments: { tabId: 'first' } });
  expect(content).toEqual([{ type: 'text', text: expect.stringMatching(/^INVALID_ARGUMENT: tabId/) }]);
  await trust.restrict(disable('tab_close'));
  await expect.poll(async () => names(await client.listTools()), { timeout: 10_000 }).not.toContain('tab_close');
});

test("registerTools follows an extension's changed tool, and keeps the server's own of the same name", async () => {
  const { home } = await household();
  const host = await startPinnedHost(home);
  const broker = await createBroker({ home });
  onTestFinished(() => broker.close());
  broker.on('browser', () => {});
  const own = new OlderServer({ name: 'own', version: '1' });
  own.registerTool('mine', { description: 'Own' }, () => ({ content: [] }));
  registerTools(own, broker.session());
  const [near, far] = InMemoryTransport.createLinkedPair();
  const client = new Client({ name: 'test', version: '1' });
  await Promise.all([own.connect(far), client.connect(near)]);
  const warn = vi.spyOn(console, 'error').mockImplementation(() => {});
  onTestFinished(() => warn.mockRestore());

  const described = async () =>
    Object.fromEntries((await client.listTools()).tools.map((t) => [t.name, t.description]));
  for (const description of ['First', 'Second']) {
    const listing = { description, inputSchema: { type: 'object' }, risk: 'read', timeoutMs: 1000 };
    const custom = ['mine', 'theirs'].map((name) => ({ name, ...listing }));
    host.send({ type: 'browser_status', pinned: true, userScripts: null, tools: { enabled: ['theirs'], custom } });
    await expect.poll(described).toEqual({ mine: 'Own', theirs: description });
  }
  expect(warn).toHaveBeenCalledWith(expect.stringContaining('mine was left out'));
});

test('a broker that is never closed changes nothing in its process, and lets it end', async () => {
  const script = folder.write(
    'idle.mjs',
    `import { createBroker } from '@genkan/node';
    const look = () => JSON.stringify([process.eventNames(), process.title, process.cwd(), process.env, process.umask()]);
    const before = look();
    const broker = await createBroker({ home: process.argv[2] });
    const reply = await broker.session().dispatch('tab_list', {}, { signal: AbortSignal.timeout(300) });
    const same = look() === before;
    console.log(same, reply.content[0].text);`,
  );
  expect(await output(process.execPath, [script, server('idle').home])).toMatch(/^true CANCELLED: /);
});

test('a home that is a file is refused, with the cure', async () => {
  await expect(createBroker({ home: folder.write('file', '') })).rejects.toMatchObject({
    code: 'NOT_CONNECTED',
    hint: expect.stringContaining('GENKAN_HOME'),
  });
});
