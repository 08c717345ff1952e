import { chmodSync, lstatSync, mkdtempSync, readFileSync, rmSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { parse as parseJsonc } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { afterAll, expect, test } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { agentState, configureAgent, unconfigureAgent } from './configure.js';
import { jsonFormat } from './json.js';
import { tomlFormat } from './toml.js';

const home = mkdtempSync(join(tmpdir(), 'genkan-agents-'));
afterAll(() => rmSync(home, { recursive: true }));

const server = { command: 'C:\\Program Files\\$& 玄関\\node.exe', args: ['/a "b"/genkan.js', 'mcp'], env: { A: 'b' } };
const moved = { ...server, command: "/new/$1 'node'" };

function agentWith(kind: string, content: string | Buffer) {
  const path = join(mkdtempSync(join(home, 'agent-')), 'settings');
  writeFileSync(path, content);
  const format = kind === 'toml' ? tomlFormat : jsonFormat('mcpServers');
  return { name: kind, title: kind, path, format, found: true, read: () => readFileSync(path, 'utf8') };
}

function expectRoundTrip(kind: string, text: string) {
  const agent = agentWith(kind, text);
  const entry = () => {
    const saved = agent.read().replace(/^\uFEFF/, '');
    return kind === 'toml' ? parseToml(saved).mcp_servers.genkan : parseJsonc(saved).mcpServers.genkan;
  };
  configureAgent(home, agent, server);
  expect(entry()).toEqual(server);
  if (text.includes('\r\n')) expect(agent.read()).not.toMatch(/[^\r]\n/);
  configureAgent(home, agent, moved);
  expect(entry()).toEqual(moved);
  expect(unconfigureAgent(home, agent, server)).toBe(true);
  expect(agent.read()).toBe(text);
}

test.each([
  ['json', '{}'],
  ['json', '{"a":1,"mcpServers":{"x":{"command":"y"}}}'],
  ['json', '\uFEFF{ // top\r\n\t/* why */\r\n\t"mcpServers": { // mine\r\n\t\t"x": {}, // last\r\n\t},\r\n}\r\n'],
  ['json', '{\n    "mcpServers": {\n        // none yet\n    }\n}\n'],
  ['json', '{ "id": 12345678901234567890, "projects": { "/a": { "mcpServers": { "genkan": {} } } } }'],
  ['toml', ''],
  ['toml', 'model = "x"'],
  ['toml', '\uFEFF# top\r\nmodel = "x"\r\n\r\n[mcp_servers.other] # mine\r\ncommand = "y"\r\n\r\n\r\n'],
  ['toml', '[mcp_servers.genkan-dev]\ncommand = "y"\n# the end'],
])('%s: adding, updating and removing leaves %j as it was', expectRoundTrip);

test('any JSON settings come back byte for byte', async () => {
  const object = fc.dictionary(fc.stringMatching(/^[a-f]{1,4}$/), fc.jsonValue({ maxDepth: 2 }), { maxKeys: 3 });
  await fc.assert(
    fc.property(
      object,
      fc.option(object),
      fc.constantFrom('', '  ', '\t'),
      fc.boolean(),
      (rest, servers, indent, crlf) => {
        const text = JSON.stringify({ ...rest, ...(servers && { mcpServers: servers }) }, null, indent);
        expectRoundTrip('json', crlf ? text.replaceAll('\n', '\r\n') : text);
      },
    ),
    runs(40),
  );
});

test('what the person added or moved since is kept', () => {
  const entry = JSON.stringify({ ...server, timeout: 5 });
  const json = agentWith('json', `{"mcpServers": {\n  "x": {}, // mine\n  "genkan": ${entry} // ours\n}}`);
  configureAgent(home, json, moved);
  expect(json.read()).toContain('"timeout":5');
  unconfigureAgent(home, json, server);
  expect(parseJsonc(json.read())).toEqual({ mcpServers: { x: {} } });
  expect(json.read()).toMatch(/\/\/ mine\s+\/\/ ours/);

  const toml = agentWith('toml', 'a = 1\n');
  configureAgent(home, toml, server);
  writeFileSync(toml.path, `${toml.read()}\n# about b\n[b]\nc = 2\n`);
  unconfigureAgent(home, toml, server);
  expect(toml.read()).toBe('a = 1\n\n# about b\n[b]\nc = 2\n');
});

test.each([
  ['json', '{\n  "a": 1\n  "b": 2\n}', 'line 3'],
  ['json', '[]', 'not an object'],
  ['json', '{"mcpServers": null}', 'not an object'],
  ['json', '{"mcpServers": {"a": {}}, "mcpServers": {"b": {}}}', 'cannot edit safely'],
  ['json', '{"mcpServers": {"genkan": {"command": "npx"}}}', 'starts something else'],
  ['json', Buffer.from('\uFEFF{}', 'utf16le'), 'not UTF-8'],
  ['toml', 'token = "secret', 'line 1'],
  ['toml', 'mcp_servers = { a = { command = "x" } }', 'cannot edit safely'],
])('%s: %j is refused and left alone', (kind, content, reason) => {
  const agent = agentWith(kind, content);
  expect(() => configureAgent(home, agent, server)).toThrow(reason);
  expect(readFileSync(agent.path)).toEqual(Buffer.from(content));
});

test('a link stays a link, a mode stays, and a read-only file is not replaced', () => {
  const real = agentWith('json', '{}');
  chmodSync(real.path, 0o640);
  const linked = { ...real, path: `${real.path}.link` };
  symlinkSync(real.path, linked.path);
  configureAgent(home, linked, server);
  expect(agentState(real, server)).toBe('ok');
  expect(lstatSync(linked.path).isSymbolicLink()).toBe(true);
  expect(statSync(real.path).mode & 0o777).toBe(0o640);

  chmodSync(real.path, 0o444);
  expect(() => configureAgent(home, linked, moved)).toThrow('read-only');
});
