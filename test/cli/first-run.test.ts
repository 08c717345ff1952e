import { execFile, execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { findChromium, startBrowser } from 'genkan/testing';
import { expect, onTestFinished, test } from 'vitest';
import { serve } from '../support/site.js';
import { newMachine, PHRASE_PROMPT } from './machine.js';

const NOBODY = 65_534;

test('from `npx genkan` to a first tool call, as an ordinary user, with no file edited by hand', async () => {
  const machine = newMachine();
  const { root, user, env } = machine;
  const cache = machine.useNpxCache();
  const node = machine.useOwnNode();
  const profile = machine.addBrowser('chromium');
  mkdirSync(join(user, '.cursor'));
  const agent = join(root, 'agent.mjs');
  cpSync(new URL('agent.mjs', import.meta.url), agent);

  const ids = process.getuid?.() === 0 ? { uid: NOBODY, gid: NOBODY } : {};
  const chromium = join(root, 'chromium');
  const asUser = ids.uid ? `setpriv --reuid=${NOBODY} --regid=${NOBODY} --clear-groups` : '';
  writeFileSync(chromium, `#!/bin/sh\nexec ${asUser} '${findChromium()}' "$@"\n`, { mode: 0o755 });
  execFileSync('chmod', ['-R', 'a+rX', root]);
  if (ids.uid) execFileSync('chown', ['-R', `${NOBODY}:${NOBODY}`, user]);

  const terminal = machine.terminal([], ids);
  for (const [question, answer] of [
    ['Install it in', '\r'],
    ['Keep the key in a file', '\r'],
    ['Turn on trusted input?', '\r'],
    [PHRASE_PROMPT, 'allow\r'],
    ['Add Genkan to these agents?', '\r'],
  ]) {
    await terminal.waitFor(question);
    terminal.write(answer);
  }
  const extension = await terminal.waitFor(/\/.*\/app\/extension/);
  await terminal.waitFor('Waiting for the extension');

  const browser = await startBrowser({
    profile,
    extension,
    env: { ...env, XDG_CONFIG_HOME: undefined, GENKAN_CHROMIUM: chromium },
    onPrompt: () => 'allow',
  });
  onTestFinished(() => browser.close());
  const fingerprint = await terminal.waitFor(/(?:[\dA-F]{4} ){7}[\dA-F]{4}/);
  const options = await browser.openScreen('options.html');
  await options.waitFor((expected) => document.querySelector('#fingerprint')?.textContent === expected, fingerprint);
  await options.click('#pin');
  await terminal.waitFor('Waiting for a passkey');
  await options.click('#passkeys [data-action="enroll"]');
  await terminal.waitFor('Ready.');
  expect(await terminal.exited).toBe(0);
  rmSync(cache, { recursive: true });

  const site = await serve({ '/': '<title>Welcome home</title><h1>Hello</h1>' });
  onTestFinished(() => site.close());
  const run = (...args: string[]) => promisify(execFile)(node, args, { env, cwd: user, ...ids });
  const reply = await run(agent, join(user, '.cursor/mcp.json'), 'tab_open', JSON.stringify({ url: site.url('/') }));
  expect(JSON.parse(reply.stdout).isError, reply.stdout).toBeFalsy();
  expect(reply.stdout).toContain('Welcome home');
  expect(browser.prompts.map(({ kind }) => kind).filter((kind) => kind !== 'policy')).toEqual(['client', 'site']);
  expect((await browser.view()).policy.cdpMode).toBe(true);

  const doctor = async () => (await run(join(machine.home, 'app/genkan.js'), 'doctor')).stdout;
  const report = await doctor();
  expect(report).toMatch(/ok +Bridge .*attested both ways/);
  expect(report).not.toMatch(/^(warn|fail)/m);
}, 120_000);
