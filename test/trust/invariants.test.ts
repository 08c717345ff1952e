import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { nativeHostName } from '@genkan/core/protocol';
import { dialBridge, findBridges, openTrustStore, type TrustStore } from '@genkan/node';
import { listConnectedBrowsers } from '@genkan/node/admin';
import { type Sandbox, startSandbox } from 'genkan/testing';
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from 'vitest';
import { connectMcp, type Mcp, type Site, serve } from '../support/index.js';
import { genkan, genkanOnTerminal, poll, withPasskey } from './support/person.js';
import { startPinnedHost } from './support/stand-in.js';

const SHOP = `<title>Shop</title><p>Basket</p><button onclick="fetch('/pay')">Pay</button>
  <script>document.cookie = 'cart=1'; localStorage.cart = '1';</script>`;

let site: Site;
let elsewhere: Site;
let box: Sandbox;
let mcp: Mcp;
let trust: TrustStore;

beforeAll(async () => {
  [site, elsewhere] = await Promise.all([serve({ '/': SHOP, '/pay': '' }), serve({ '/': '<p>Payslip</p>' })]);
  box = await startSandbox({ sites: { [site.origin]: 'ask' } });
  mcp = await connectMcp(box);
  trust = openTrustStore({ home: box.home });
});

beforeEach(() => {
  box.onPrompt = undefined;
});

afterAll(async () => {
  await mcp?.close();
  await Promise.all([box?.close(), site?.close(), elsewhere?.close()]);
});

const answer = async (tool = 'tab_list', args = {}, client = mcp) => {
  const { isError, text } = await client.call(tool, args);
  return isError ? text.split(':')[0] : 'ok';
};

test('invariant 1: stdout carries protocol only, as an MCP server and as a host', async () => {
  const server = spawn(box.mcp.command, box.mcp.args, { env: box.mcp.env });
  const lines = [];
  createInterface(server.stdout).on('line', (line) => lines.push(line));
  const hello = { protocolVersion: '2025-06-18', capabilities: {}, clientInfo: { name: 'raw', version: '1' } };
  const request = (id, method, params) => `${JSON.stringify({ jsonrpc: '2.0', id, method, params })}\n`;
  server.stdin.write(`${request(1, 'initialize', hello)}not json\n${request(2, 'tools/call', { name: 'tab_list' })}`);
  await poll(() => lines.join()).toContain('"id":2');
  server.stdin.end();
  await once(server, 'close');
  expect(new Set(lines.map((line) => JSON.parse(line).jsonrpc))).toEqual(new Set(['2.0']));

  // The stand-in parses every byte of the host's stdout as a frame.
  const host = await startPinnedHost(box.home);
  host.send({ type: 'nonsense' });
  host.child.kill('SIGUSR1');
  await host.control('lang_set', { language: 'en' });
  expect(await host.stop()).toBe(0);
  expect(host.stderr()).toContain('could not use a frame');
  expect(host.stderr()).not.toContain('Debugger');
});

test('invariant 2: the bridge serves no connection that has not passed the whole handshake', async () => {
  const [endpoint] = findBridges(box.home);
  const socket = connect(join(box.home, 'run', `${endpoint.id}.sock`));
  socket.write('{"type":"session_open","session":"s","label":""}\n');
  socket.write('{"type":"call","id":1,"session":"s","tool":"tab_list","args":{}}\n');
  const received = [];
  // Closing a socket with unread bytes resets it.
  await new Promise((resolve) =>
    socket
      .on('data', (data) => received.push(data))
      .on('error', resolve)
      .on('close', resolve),
  );
  expect(received.join('')).not.toMatch(/"type":"(browser|result)"/);
  const wrongSecret = { ...endpoint, secret: '0'.repeat(64) };
  await expect(dialBridge({ home: box.home, endpoint: wrongSecret, name: 'test' })).rejects.toThrow();
  await poll(() => trust.audit.read().filter(({ kind }) => kind === 'peer_refused')).toHaveLength(2);
  (await dialBridge({ home: box.home, endpoint, name: 'test' })).close();
});

test('invariant 3: only a measured, paired client is served, whatever it calls itself', async () => {
  const [{ name }] = trust.read().clients;
  const program = `
    import { createBroker } from '@genkan/node';
    const broker = await createBroker({ home: process.argv[2], name: process.argv[3] });
    console.log((await broker.session().dispatch('tab_list')).content[0].text);
    await broker.close();`;
  const script = join(box.home, 'namesake.mjs');
  writeFileSync(script, program.replace('@genkan/node', new URL('../../packages/node/dist/index.js', import.meta.url)));
  const run = () => text(spawn(process.execPath, [script, box.home, name]).stdout);

  const refused = await run();
  expect(refused).toMatch(/^CLIENT_NOT_PAIRED/);
  expect(box.prompts.at(-1)).toMatchObject({ kind: 'client', text: expect.stringContaining('namesake.mjs') });

  // Paired by its code on a terminal, it must still be accepted in this browser.
  await genkanOnTerminal(box, 'pair-client', refused.match(/pair-client (\w+)/)[1]);
  expect(await run()).toMatch(/^CLIENT_NOT_PAIRED/);
  box.onPrompt = () => 'allow';
  expect(await run()).not.toMatch(/^[A-Z_]+:/);
  expect(trust.read().clients.map((client) => client.name)).toEqual([name, `${name} 2`]);
});

test('invariant 4: the manifest names one extension, which serves only the host key that it pinned', async () => {
  const other = await startSandbox();
  onTestFinished(() => other.close());
  const client = await connectMcp(other);
  onTestFinished(() => client.close());
  const profile = readFileSync(`/proc/${other.pid}/cmdline`, 'utf8').match(/--user-data-dir=([^\0 ]+)/)[1];
  const manifest = readFileSync(join(profile, 'NativeMessagingHosts', `${nativeHostName(other.extensionId)}.json`));
  expect(JSON.parse(manifest).allowed_origins).toEqual([`chrome-extension://${other.extensionId}/`]);
  expect(await answer('tab_list', {}, client)).toBe('ok');

  await other.restartBrowser(async () => {
    const swapped = openTrustStore({ home: other.home });
    await swapped.restrict({ type: 'key_revoke' });
    await swapped.mintKey({ store: 'file' });
  });
  await poll(async () => (await other.view()).host).toMatchObject({ state: 'unpinned', replaces: true });
  await poll(() => answer('tab_list', {}, client)).toBe('HOST_NOT_PINNED');
  expect(other.prompts).toEqual([]);
});

test('invariant 5: no page tool runs on an origin that the person has not approved', async () => {
  const tabId = await box.openUserTab(elsewhere.url());
  const calls = { page_text: {}, page_snapshot: {}, page_screenshot: {}, storage_get: {}, page_press: { keys: 'a' } };
  const replies = await Promise.all(Object.entries(calls).map(([tool, args]) => answer(tool, { ...args, tabId })));
  expect(new Set(replies)).toEqual(new Set(['SITE_NOT_ALLOWED']));
  await box.setPolicy({ allowAllSites: true });
  expect(await mcp.ok('page_text', { tabId })).toContain('Payslip');
  await genkan(box, 'policy', 'restrict', '--allow-all-sites', 'off');
  expect(await answer('page_text', { tabId })).toBe('SITE_NOT_ALLOWED');
});

test('invariant 6: no tool writes cookies or web storage', async () => {
  await mcp.ok('tab_open', { url: site.url() });
  const { tools } = await mcp.client.listTools();
  expect(tools.map(({ name }) => name).filter((name) => /cookie|storage/.test(name))).toEqual([
    'cookie_get',
    'storage_get',
  ]);
  const read = async () => [await mcp.ok('cookie_get'), await mcp.ok('storage_get')];
  const before = await read();
  expect(before).toEqual([expect.stringContaining('cart'), expect.stringContaining('cart')]);
  expect(await answer('cookie_set', { name: 'added', value: '2' })).toBe('INVALID_ARGUMENT');
  expect(await answer('storage_get', { key: 'added', value: '2' })).toBe('INVALID_ARGUMENT');
  expect(await answer('page_navigate', { url: 'javascript:localStorage.added=2' })).toBe('INVALID_ARGUMENT');
  expect(await read()).toEqual(before);
});

test('invariant 7: confirmations are on by default, and only a signed write with presence relaxes one', async () => {
  await mcp.ok('tab_open', { url: site.url() });
  const pay = () => answer('page_click', { selector: 'button' });
  expect(await pay()).toBe('USER_DENIED');

  await expect(genkan(box, 'policy', 'set', '--confirm-high-risk-click', 'off')).rejects.toThrow('terminal');
  await expect(genkan(box, 'policy', 'restrict', '--confirm-high-risk-click', 'off')).rejects.toThrow();
  const path = join(box.home, 'trust.json');
  const record = JSON.parse(readFileSync(path, 'utf8'));
  writeFileSync(
    `${path}.edited`,
    JSON.stringify({ ...record, overlay: { ...record.overlay, confirmHighRiskClick: false } }),
  );
  renameSync(`${path}.edited`, path);
  expect(await pay()).toBe('USER_DENIED');
  expect(site.requests).not.toContain('GET /pay');

  await box.setPolicy({ confirmHighRiskClick: false });
  expect(await pay()).toBe('ok');
  await poll(() => site.requests).toContain('GET /pay');
});

test('invariant 8: while killed or unreadable nothing is served, and only presence releases', async () => {
  const path = join(box.home, 'trust.json');
  const intact = readFileSync(path);
  writeFileSync(path, '{');
  expect(await answer()).toBe('BRIDGE_KILLED');
  await poll(() => findBridges(box.home)).toEqual([]);
  writeFileSync(path, intact);
  await poll(answer).toBe('ok');

  await genkan(box, 'kill');
  expect(await answer()).toBe('BRIDGE_KILLED');
  await box.restartBrowser();
  await poll(() => listConnectedBrowsers(box.home)).toMatchObject([{ pinned: true }]);
  await expect(genkan(box, 'unkill')).rejects.toThrow('terminal');
  expect(await answer()).toBe('BRIDGE_KILLED');
  expect(findBridges(box.home)).toEqual([]);

  // Putting the old record back gets past the host, and not past the browser's own latch.
  writeFileSync(path, intact);
  await poll(() => findBridges(box.home)).toHaveLength(1);
  expect(await answer()).toBe('BRIDGE_KILLED');

  await genkan(box, 'kill');
  await withPasskey(box, await box.openScreen('options.html'), { type: 'kill_release' });
  await poll(answer).toBe('ok');
});

test('invariant 9: the audit log gates nothing, and says what it dropped', async () => {
  const log = join(box.home, 'audit.log');
  rmSync(log);
  mkdirSync(log);
  expect(await answer()).toBe('ok');
  expect(await answer('tab_open', { url: elsewhere.url() })).toBe('SITE_NOT_ALLOWED');
  rmSync(log, { recursive: true });
  expect(await answer()).toBe('ok');
  expect(trust.audit.read()[0].dropped).toBeGreaterThanOrEqual(2);
});
