import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { type BridgeListener, createBroker, dialBridge, findBridges, installHost, listenBridge } from '@genkan/node';
import { afterEach, beforeEach, expect, onTestFinished, test } from 'vitest';
import { output, programFolder } from './programs.js';

const folder = programFolder();
const home = join(folder.path, 'home');
let listener: BridgeListener;
let attached: string[];

beforeEach(async () => {
  attached = [];
  listener = await listenBridge({
    home,
    onConnection(connection) {
      attached.push(connection.name);
      connection.send({ type: 'browser', id: 'b', label: 'B', tools: { enabled: [], custom: [] } });
    },
  });
});
afterEach(() => listener.close());

/** The broker's side of the handshake, written out by hand so that each step can go wrong. */
const peer = folder.write(
  'peer.mjs',
  `import { createHmac } from 'node:crypto';
  import { connect } from 'node:net';
  import { createInterface } from 'node:readline';
  const [path, secret, mode] = process.argv.slice(2);
  if (mode === 'other user') process.setuid(65534);
  const nonce = 'a'.repeat(64);
  const mac = (key, role, theirs) =>
    createHmac('sha256', key).update(JSON.stringify(['genkan-bridge', 1, role, theirs, nonce])).digest('hex');
  async function shake(macFor) {
    const socket = connect(path);
    const send = (frame) => socket.write(JSON.stringify(frame) + '\\n');
    for await (const line of createInterface(socket)) {
      const frame = JSON.parse(line);
      if (frame.type === 'challenge') send({ type: 'response', protocol: 1, nonce, mac: macFor(frame.nonce) });
      else if (frame.type !== 'proof') return socket.destroy(), frame.error?.message ?? frame.type;
      else if (mode === 'no attach') send({ type: 'call', id: 1, session: 's', tool: 'tab_list', args: {} });
      else send({ type: 'attach', name: mode });
    }
  }
  let recorded;
  if (mode === 'replayed') await shake((theirs) => (recorded = mac(secret, 'broker', theirs)));
  const key = mode === 'wrong secret' ? 'wrong' : secret;
  console.log(await shake((theirs) => recorded ?? mac(key, mode === 'wrong role' ? 'host' : 'broker', theirs)).catch((error) => error.code));`,
);

const socketPath = () => join(home, 'run', `${findBridges(home)[0].id}.sock`);
const shake = (mode: string) => output(process.execPath, [peer, socketPath(), findBridges(home)[0].secret, mode]);

test.each([
  ['honest', /^browser$/, ['honest']],
  ['wrong secret', /did not prove/, []],
  ['wrong role', /did not prove/, []],
  // The exchange that was recorded attached, and its replay did not.
  ['replayed', /did not prove/, ['replayed']],
  ['no attach', /attach frame was expected/, []],
])('a peer process: %s', async (mode, answer, names) => {
  expect(await shake(mode)).toMatch(answer);
  expect(attached).toEqual(names);
});

test.runIf(process.getuid?.() === 0)('another user is refused, even with the secret and loosened modes', async () => {
  expect(await shake('other user')).toBe('EACCES');
  for (const path of [folder.path, home, join(home, 'run'), socketPath()]) chmodSync(path, 0o777);
  expect(await shake('other user')).toMatch(/belongs to user 65534/);
  expect(attached).toEqual([]);
});

async function startHost(script: string) {
  const host = spawn(process.execPath, [script, home]);
  onTestFinished(() => void host.kill());
  await once(host.stdout, 'data');
  return findBridges(home).find(({ pid }) => pid === host.pid) as ReturnType<typeof findBridges>[0];
}

const hostSource = `import { listenBridge } from '@genkan/node';
  const browser = { type: 'browser', id: 'b', label: 'Installed', tools: { enabled: [], custom: [] } };
  await listenBridge({ home: process.argv[2], onConnection: (connection) => connection.send(browser) });
  console.log('listening');`;

test('a broker attaches to the installed host, and not to an impostor that knows the secret', async () => {
  const installed = folder.write('installed.mjs', hostSource);
  await installHost({ home, program: installed });
  const [real, impostor] = await Promise.all([
    startHost(installed),
    startHost(folder.write('impostor.mjs', `${hostSource};`)),
  ]);
  await expect(dialBridge({ home, endpoint: impostor, name: 'test' })).rejects.toThrow(/not the installed Genkan host/);

  const broker = await createBroker({ home });
  onTestFinished(() => broker.close());
  expect(await broker.connect()).toEqual([{ id: 'b', label: 'Installed' }]);
  expect(attached).toEqual([]);
  await expect(dialBridge({ home, endpoint: { ...real, secret: 'f'.repeat(64) }, name: 'test' })).rejects.toThrow(
    /did not prove/,
  );
});

test('a host that cannot prove the secret is never sent the token', async () => {
  const script = folder.write(
    'guesser.mjs',
    `import { createServer } from 'node:net';
    const send = (socket, frame) => socket.write(JSON.stringify(frame) + '\\n');
    const server = createServer((socket) => {
      send(socket, { type: 'challenge', protocol: 1, nonce: 'a'.repeat(64) });
      socket.once('data', (line) => send(socket, { type: 'proof', mac: JSON.parse(line).mac }));
      socket.on('data', (line) => process.stderr.write(line)).on('close', () => server.close());
    }).listen(process.argv[2], () => console.log('listening'));`,
  );
  await installHost({ home, program: script });
  const id = '0'.repeat(12);
  const host = spawn(process.execPath, [script, join(home, 'run', `${id}.sock`)]);
  onTestFinished(() => void host.kill());
  const heard = host.stderr.toArray();
  await once(host.stdout, 'data');
  const dialling = dialBridge({
    home,
    endpoint: { ...findBridges(home)[0], id },
    name: 'test',
    token: 'a-long-secret-token',
  });
  await expect(dialling).rejects.toThrow(/the host did not prove/);
  expect((await heard).join('')).toMatch(/^(?!.*secret-token).*"response"/s);
});
