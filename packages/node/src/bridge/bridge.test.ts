import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { LIMITS } from '@genkan/core';
import { type HostFrame, refusals } from '@genkan/core/protocol';
import * as fc from 'fast-check';
import { afterAll, expect, onTestFinished, test, vi } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { createRemote } from '../broker/remote.js';
import { openChannel } from './channel.js';
import type { BridgeConnection } from './connection.js';
import { dialBridge } from './dial.js';
import { draftEndpoint, findBridges, sweepEndpoints } from './endpoints.js';
import { greetHost, macOf } from './handshake.js';
import { listenBridge } from './listen.js';
import { markOf } from './process-mark.js';
import { unixSocket } from './unix-socket.js';

const scratch = mkdtempSync(join(tmpdir(), 'genkan-bridge-'));
const home = join(scratch, '玄関 with spaces '.repeat(8));
const run = join(home, 'run');
afterAll(() => rmSync(scratch, { recursive: true }));

/** A host that echoes each call's arguments, and leaves a call to `hang` unanswered. */
async function echoHost() {
  const connections: BridgeConnection[] = [];
  const heard: string[] = [];
  const listener = await listenBridge({
    home,
    onConnection(connection) {
      connections.push(connection);
      connection.send({ type: 'browser', id: 'b', label: 'Echo', tools: { enabled: [], custom: [] } });
      connection.onFrame((frame) => {
        heard.push(frame.type);
        if (frame.type === 'call' && frame.tool !== 'hang')
          connection.send({ type: 'result', id: frame.id, output: frame.args });
      });
    },
  });
  onTestFinished(() => {
    vi.useRealTimers();
    return listener.close();
  });
  const [endpoint] = findBridges(home);
  const open = async () => {
    const channel = openChannel(await unixSocket.connect(home, endpoint.id));
    const next = async () => JSON.parse(((await channel.read(LIMITS.replyBytes)) as { text: string }).text);
    return { channel, next };
  };
  const dial = (options = {}) => dialBridge({ home, endpoint, name: 'test', isHost: () => true, ...options });
  return { listener, connections, heard, endpoint, open, dial };
}

const call = (id: number, args: unknown) => ({ type: 'call', id, session: 's', tool: 'echo', args }) as const;

test('a home too deep for a socket path works, privately, and nothing is left behind', async () => {
  const { listener, endpoint, connections, dial } = await echoHost();
  const modes = ['', `${endpoint.id}.sock`, `${endpoint.id}.json`].map(
    (name) => statSync(join(run, name)).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o600, 0o600]);
  const link = await dial();
  expect(link.browser.label).toBe('Echo');
  expect(connections[0]).toMatchObject({ name: 'test', identity: { pid: process.pid } });
  const ended = link.receive(() => {});
  await listener.close();
  await ended;
  expect(readdirSync(run)).toEqual([]);
});

test("a dead host's files are swept, and the 17th browser is refused", async () => {
  const plant = (id: number, pid: number, mark = markOf(process.pid)) =>
    writeFileSync(
      join(run, `${String(id).padStart(12, '0')}.json`),
      JSON.stringify({ pid, mark, extensionId: 'x', secret: 'a'.repeat(64) }),
    );
  onTestFinished(() => rmSync(run, { recursive: true }));
  await echoHost();
  plant(0, 2 ** 30);
  // Its id has gone to another process since.
  plant(99, process.pid, 'earlier');
  for (let id = 1; id < LIMITS.browsers; id++) plant(id, process.pid);
  await expect(listenBridge({ home, onConnection() {} })).rejects.toMatchObject({ code: 'RATE_LIMITED' });
  expect(readdirSync(run)).not.toContain('000000000000.json');
  expect(readdirSync(run)).not.toContain('000000000099.json');
});

test('a host that was killed before it was announced is swept too', async () => {
  await (await echoHost()).listener.close();
  const id = 'd'.repeat(12);
  draftEndpoint(home, { id, pid: process.pid, extensionId: 'x', secret: 'a'.repeat(64) });
  writeFileSync(join(run, `${id}.sock`), '');
  sweepEndpoints(home);
  expect([findBridges(home), readdirSync(run).sort()]).toEqual([[], [`${id}.json.tmp`, `${id}.sock`]]);

  const draft = join(run, `${id}.json.tmp`);
  writeFileSync(draft, JSON.stringify({ ...JSON.parse(readFileSync(draft, 'utf8')), pid: 2 ** 30 }));
  sweepEndpoints(home);
  expect(readdirSync(run)).toEqual([]);
});

test.runIf(process.platform === 'linux')('a process has a mark of its own, and none once it is a zombie', async () => {
  // The shell becomes `cat`, which never collects the child.
  const parent = spawn('sh', ['-c', 'sleep 60 & echo $!; exec cat']);
  onTestFinished(() => void parent.kill());
  const pid = Number(String(await once(parent.stdout, 'data')));
  parent.stdin.write('\n');
  await once(parent.stdout, 'data');
  expect(Number(markOf(pid))).toBeGreaterThan(Number(markOf(process.pid)));
  process.kill(pid, 'SIGKILL');
  await expect.poll(() => markOf(pid)).toBeUndefined();
  expect(process.kill(pid, 0)).toBe(true);
});

test('a bad or oversized line gets a typed answer, and the next call works', async () => {
  const { endpoint, open } = await echoHost();
  const { channel, next } = await open();
  await greetHost(channel, endpoint.secret, { name: 'raw' });
  await next();
  channel.write('{not json');
  channel.write(JSON.stringify(call(7, 'x'.repeat(LIMITS.requestBytes))));
  channel.write(JSON.stringify(call(8, 'fine')));
  expect(await next()).toMatchObject({ type: 'fault', error: { code: 'INVALID_ARGUMENT' } });
  expect(await next()).toMatchObject({ type: 'refusal', id: 7, error: { code: 'TOO_LARGE' } });
  expect(await next()).toEqual({ type: 'result', id: 8, output: 'fine' });
});

test('calls past the burst are all answered, in order', async () => {
  const link = await (await echoHost()).dial();
  const frames: HostFrame[] = [];
  void link.receive((frame) => frames.push(frame));
  const ids = Array.from({ length: LIMITS.rateBurst + 400 }, (_, id) => id);
  for (const id of ids) link.send(call(id, id));
  await expect.poll(() => frames.length, { timeout: 20_000 }).toBe(ids.length);
  expect(frames).toEqual(ids.map((id) => ({ type: 'result', id, output: id })));
});

test('a broker that is still writing learns why the host closed', async () => {
  const { connections, dial } = await echoHost();
  const link = await dial();
  connections[0].close(refusals.killed());
  await new Promise((resolve) => setImmediate(resolve));
  link.send(call(1, 'late'));
  const frames: HostFrame[] = [];
  await link.receive((frame) => frames.push(frame));
  expect(frames).toMatchObject([{ type: 'closing', error: { code: 'BRIDGE_KILLED' } }]);
});

test('a program that is not Genkan is not believed about its client', async () => {
  const { connections, dial } = await echoHost();
  await dial({
    client: { user: '0', pid: 1, program: { path: '/opt/paired', hash: 'a'.repeat(64), interpreter: false } },
  });
  expect(connections[0].identity.pid).toBe(process.pid);
});

test('another protocol version is named as such', async () => {
  const { channel, next } = await (await echoHost()).open();
  await next();
  channel.write('{"type":"hello","protocol":2}');
  expect(await next()).toMatchObject({ type: 'closing', error: { code: 'PROTOCOL_MISMATCH' } });
});

test('silent peers fill only the handshake slots, and only until the deadline', async () => {
  const { open, dial } = await echoHost();
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const silent = [];
  for (let count = 0; count < LIMITS.handshakes; count++) {
    silent.push(await open());
    await silent[count].next();
  }
  await expect(dial()).rejects.toMatchObject({ code: 'RATE_LIMITED' });
  vi.advanceTimersByTime(LIMITS.handshakeMs);
  for (const { next } of silent) expect((await next()).error.message).toMatch(/more than 10 s/);
  expect((await dial()).browser.id).toBe('b');
});

test('no lines get through the handshake without the secret, and the next broker is served', async () => {
  const { open, dial, connections } = await echoHost();
  const hex = fc.stringMatching(/^[\da-f]{64}$/);
  const field = fc.oneof(hex, fc.jsonValue({ maxDepth: 1 }));
  const type = fc.constantFrom('challenge', 'response', 'proof', 'attach', 'closing', 'call');
  const frame = fc.oneof(
    fc.record({ type: fc.constant('response'), protocol: fc.constant(1), nonce: hex, mac: hex }),
    fc.record({ type, protocol: field, nonce: field, mac: field, name: field }, { requiredKeys: ['type'] }),
  );
  const line = fc.oneof(
    frame.map((value) => JSON.stringify(value)),
    fc.stringMatching(/^[!-~]+$/),
  );
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 3 }), async (lines) => {
    const { channel, next } = await open();
    await next();
    for (const text of lines) channel.write(text);
    expect((await next()).error.code).toMatch(/^(NOT_CONNECTED|PROTOCOL_MISMATCH)$/);
    channel.close();
  });
  await fc.assert(property, runs(60));
  expect(connections).toEqual([]);
  expect((await dial()).browser.id).toBe('b');
});

test('a handshake line past its limit is refused before it ends', async () => {
  const { endpoint } = await echoHost();
  const socket = await unixSocket.connect(home, endpoint.id);
  const channel = openChannel(socket);
  await channel.read(LIMITS.replyBytes);
  socket.write('x'.repeat(LIMITS.handshakeLineBytes + 1));
  expect(await channel.read(LIMITS.replyBytes)).toEqual({
    text: expect.stringContaining('response frame was expected'),
  });
});

test('a MAC depends on the secret, the role and both nonces', async () => {
  const word = fc.constantFrom('', 'a', 'aa', 'a","a');
  const input = fc.tuple(fc.constantFrom('k1', 'k2'), fc.constantFrom('host' as const, 'broker' as const), word, word);
  const mac = ([secret, ...transcript]: [string, 'host' | 'broker', string, string]) => macOf(secret, transcript);
  await fc.assert(
    fc.property(
      input,
      input,
      (one, other) => (mac(one) === mac(other)) === (JSON.stringify(one) === JSON.stringify(other)),
    ),
    runs(1000),
  );
});

test('a call to a hung browser times out and is cancelled, later if it waits for the person', async () => {
  const { connections, heard, dial } = await echoHost();
  const remote = createRemote(
    await dial(),
    () => {},
    () => 60_000,
  );
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
  const settled = vi.fn();
  await new Promise((onWaiting) => {
    const { signal } = new AbortController();
    const session = { id: 's', label: '' };
    remote.call({ session, tool: 'hang', args: {}, signal, onWaiting }, 1000).catch(settled);
    connections[0].send({ type: 'waiting', id: 0, prompt: 'action' });
  });
  await vi.advanceTimersByTimeAsync(60_000);
  expect(settled).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(10_000);
  expect(settled).toHaveBeenCalledExactlyOnceWith(expect.objectContaining({ code: 'TIMEOUT' }));
  vi.useRealTimers();
  await expect.poll(() => heard).toEqual(['session_open', 'call', 'cancel']);
});
