import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startSandbox } from 'genkan/testing';
import { expect, onTestFinished, test } from 'vitest';
import { connectMcp } from '../support/mcp.js';
import { CLI } from '../support/paths.js';
import { newMachine } from './machine.js';

const PATIENTLY = { timeout: 20_000 };

function extensionWithUserScripts(root: string) {
  const folder = join(root, 'extension');
  cpSync(join(CLI, '../extension'), folder, { recursive: true });
  const manifest = JSON.parse(readFileSync(join(folder, 'manifest.json'), 'utf8'));
  manifest.permissions = [...new Set([...manifest.permissions, 'userScripts'])];
  writeFileSync(join(folder, 'manifest.json'), JSON.stringify(manifest));
  return folder;
}

test('beside a running browser: pairing by code, doctor, revoking a passkey, uninstalling', async () => {
  const machine = newMachine();
  const box = await startSandbox({ extension: extensionWithUserScripts(machine.root) });
  onTestFinished(() => box.close());
  machine.env.GENKAN_HOME = box.home;

  const [{ name }] = machine.json('list-clients');
  expect(machine.run(['revoke-client', name]).status).toBe(0);
  await expect.poll(async () => (await box.view()).clients, PATIENTLY).toEqual([]);

  // With no command and a piped stdin, genkan is the MCP server.
  const mcp = await connectMcp({ mcp: { ...box.mcp, args: box.mcp.args.slice(0, 1) } });
  onTestFinished(() => mcp.close());
  // Paired on the terminal first, the client is still the browser's to accept.
  let paired: Promise<{ status: number | null }> | undefined;
  box.onPrompt = async () => {
    const [{ code = '' } = {}] = machine.json('status').waiting;
    paired ??= machine.confirm(['pair-client', code.slice(0, 3), code.slice(3).toLowerCase()]);
    await paired;
    return 'allow';
  };
  await mcp.ok('tab_list');
  expect(await paired).toMatchObject({ status: 0 });
  expect(machine.json('audit')).toContainEqual(expect.objectContaining({ kind: 'client_pair', auth: 'tty' }));

  const warnings = () => JSON.stringify(machine.json('doctor').checks.filter(({ status }) => status === 'warn'));
  expect(warnings()).not.toContain('no passkey');
  await box.allowUserScripts(false);
  await box.stopWorker();
  await box.view();
  await expect.poll(warnings, PATIENTLY).toContain('Allow User Scripts');
  const [{ label }] = machine.json('enclave-status').browsers;
  expect(machine.run(['revoke', label.toUpperCase()]).stdout).toContain('first use');
  expect(warnings()).toContain('no passkey');

  expect(machine.run(['uninstall']).status).toBe(0);
  expect((await mcp.call('tab_list')).isError).toBe(true);
  expect(existsSync(`${box.home}/trust.json`)).toBe(false);
});
