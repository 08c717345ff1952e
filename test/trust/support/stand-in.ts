import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { GenkanError, REFERENCE_EXTENSION } from '@genkan/core';
import {
  createKeyPair,
  createNonce,
  keyId,
  PROTOCOL_VERSION,
  signStatement,
  toExtensionSchema,
} from '@genkan/core/protocol';
import { dialBridge, findBridges, installHost } from '@genkan/node';
import { onTestFinished, vi } from 'vitest';
import { createFrameDecoder, encodeFrame } from '../../../packages/node/src/host/framing.js';
import { CLI } from '../../support/paths.js';

export const eventually = (check) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

/** Frames as they arrived, and a way to wait for each once. */
function createInbox() {
  const frames = [];
  const taken = new Set();
  const next = (type, where = () => true) =>
    eventually(() => {
      const frame = frames.find((frame) => frame.type === type && !taken.has(frame) && where(frame));
      if (!frame) throw new Error(`No ${type} came. There were: ${JSON.stringify(frames).slice(0, 3000)}`);
      taken.add(frame);
      return frame;
    });
  return { frames, next, types: () => frames.map(({ type }) => type) };
}

/** Starts the real host as Chrome would, and plays the extension by hand. */
export async function startHost(home, extensionId = REFERENCE_EXTENSION.id) {
  await installHost({ home, program: CLI });
  const child = spawn(process.execPath, [CLI, 'host', `chrome-extension://${extensionId}/`], {
    env: { GENKAN_HOME: home, HOME: home },
  });
  const exited = once(child, 'close').then(([code]) => code);
  const stop = () => child.stdin.end() && exited;
  child.stdin.on('error', () => {});
  onTestFinished(stop);

  const inbox = createInbox();
  const decode = createFrameDecoder();
  let errors = '';
  child.stderr.on('data', (text) => {
    errors += text;
  });
  child.stdout.on('data', (chunk) => {
    for (const text of decode(chunk)) inbox.frames.push(toExtensionSchema.parse(JSON.parse(text)));
  });
  const send = (frame) => child.stdin.write(encodeFrame(frame));
  const key = createKeyPair();
  const nonce = createNonce();
  let lastId = 0;

  return {
    ...inbox,
    child,
    exited,
    stop,
    send,
    nonce,
    browserId: keyId(key.publicKey),
    stderr: () => errors,
    async challenge({ protocol = PROTOCOL_VERSION, secretKey = key.secretKey } = {}) {
      const hello = await inbox.next('host_hello');
      const signature = signStatement(['browser', hello.nonce, extensionId], secretKey);
      send({
        type: 'enclave_challenge',
        protocol,
        nonce,
        browser: { publicKey: key.publicKey, signature, name: 'Chromium' },
      });
    },
    status(pinned) {
      send({ type: 'browser_status', pinned, userScripts: null, tools: { enabled: ['tab_list'], custom: [] } });
    },
    state: () => JSON.parse(inbox.frames.findLast(({ type }) => type === 'state').body),
    async control(op, params = {}) {
      const id = ++lastId;
      send({ type: 'control', id, op, params });
      const answer = await eventually(() => {
        const frame = inbox.frames.find((frame) => frame.type.startsWith('control_') && frame.id === id);
        if (!frame) throw new Error(`${op} got no answer. ${errors}`);
        return frame;
      });
      if (answer.error) throw GenkanError.from(answer.error);
      return answer.value;
    },
  };
}

/** A host whose key the extension has pinned. */
export async function startPinnedHost(home) {
  const host = await startHost(home);
  await host.challenge();
  await host.next('state');
  host.status(true);
  return host;
}

/** A broker's end of the bridge with one open session, driven by hand. */
export async function dial(home, { token, name = 'agent', session = 's' } = {}) {
  const endpoint = await eventually(() => {
    const [found] = findBridges(home);
    if (!found) throw new Error('No host is listening.');
    return found;
  });
  const link = await dialBridge({ home, endpoint, name, token });
  onTestFinished(() => link.close());
  const inbox = createInbox();
  const ended = link.receive((frame) => inbox.frames.push(frame));
  link.send({ type: 'session_open', session, label: 'work' });
  let lastId = 0;
  function call(tool = 'tab_list', args = {}) {
    link.send({ type: 'call', id: ++lastId, session, tool, args });
    return lastId;
  }
  const errorOf = async (id) => (await inbox.next('refusal', (frame) => frame.id === id)).error;
  return { ...inbox, link, ended, call, errorOf };
}
