import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect } from 'vitest';
import { CLI, runInPty } from '../../support/index.js';

/** Runs a command with no terminal, as an agent with a shell would. */
export function genkan(box, ...args) {
  const running = promisify(execFile)(process.execPath, [CLI, ...args], { env: { GENKAN_HOME: box.home } });
  running.child.stdin.end('allow\n');
  return running;
}

/** Runs a command that grants, and types the phrase. */
export async function genkanOnTerminal(box, ...args) {
  const terminal = runInPty(process.execPath, [CLI, ...args], { env: { GENKAN_HOME: box.home } });
  await terminal.waitFor('Type "allow"');
  terminal.write('allow\r');
  expect(await terminal.exited, terminal.output()).toBe(0);
}

/** Touches the passkey of the browser that a screen is in. */
export async function touch(screen, options) {
  await screen.send('Page.bringToFront');
  return screen.evaluate(async (json) => {
    const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(json);
    return (await navigator.credentials.get({ publicKey })).toJSON();
  }, options);
}

/** Does a presence act as the options page does. */
export async function withPasskey(box, screen, act) {
  const { requestId, options } = await box.request('presence_begin', { act });
  return box.request('presence_finish', { requestId, assertion: await touch(screen, options) });
}

export const poll = (read) => expect.poll(() => read());
