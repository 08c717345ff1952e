import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { installHost, openTrustStore } from '@genkan/node';
import { createScratch } from '../../packages/cli/src/testing/scratch.js';
import { CLI, runInPty } from '../../test/support/index.js';
import { clock, type Row, verify } from './row.js';

const AUDIT_RECORDS = 10_000;
const EXTENSION = 'a'.repeat(32);

/** The commands that only report. They run on the home of a connected browser. */
const REPORTS = [
  '--version',
  'status',
  'doctor',
  'list-clients',
  'client-cap',
  'enclave-status',
  'policy show',
  'policy history',
  'extension list',
  'lang',
  `audit --limit ${AUDIT_RECORDS / 10}`,
  `audit --limit ${AUDIT_RECORDS}`,
];

/** The commands that change a home, in an order in which each has work to do. `setup` and `demo` wait for a person. */
const CHANGES: { name: string; args?: string[]; grants?: true }[] = [
  { name: 'pair', args: ['--file-store'], grants: true },
  { name: 'pair-client', args: ['--name', 'bench', '--hash', 'b'.repeat(64)], grants: true },
  { name: 'policy set', args: ['--cdp-mode', 'on'], grants: true },
  { name: 'policy restrict', args: ['--disabled-tools', 'page_drag'] },
  { name: 'policy rollback', args: ['0'], grants: true },
  { name: 'extension add', args: [EXTENSION, '--manifest-dir', 'manifests'], grants: true },
  { name: 'extension remove', args: [EXTENSION] },
  { name: 'lang set', args: ['zh_CN'] },
  { name: 'kill' },
  { name: 'unkill', grants: true },
  { name: 'revoke-client', args: ['bench'] },
  { name: 'revoke', args: ['--all'] },
  { name: 'uninstall', args: ['--yes'] },
];

type Place = { cwd: string; env: Record<string, string> };

const piped = (args: string[], place: Place): unknown =>
  execFileSync(process.execPath, [CLI, ...args], { ...place, stdio: 'pipe', maxBuffer: Number.POSITIVE_INFINITY });

/** The time includes starting the pseudo-terminal. */
async function confirmed(args: string[], place: Place): Promise<void> {
  const terminal = runInPty(process.execPath, [CLI, ...args], place);
  await terminal.waitFor('Type "allow"');
  terminal.write('allow\r');
  verify((await terminal.exited) === 0, `genkan ${args[0]} succeeds, but it said ${terminal.output()}`);
}

export const commands: Row = async ({ results, eachGenkan, times }) => {
  const reports = REPORTS.map((line) => ({ line, record: results.measure(`genkan ${line}`, 'ms') }));
  const changes = CHANGES.map((change) => ({
    ...change,
    record: results.measure(`genkan ${change.name}${change.grants ? ', confirmed on a terminal' : ''}`, 'ms'),
  }));
  await eachGenkan(async ({ id, box }) => {
    const { audit } = openTrustStore({ home: box.home });
    for (let count = 0; count < AUDIT_RECORDS; count++)
      audit.record({ kind: 'call', tool: 'page_text', outcome: 'ok' });
    for (let round = times(5); round > 0; round--) {
      const live = { cwd: box.home, env: { ...box.mcp.env, HOME: box.home } };
      for (const { line, record } of reports) record(id, await clock(() => piped(line.split(' '), live)));

      const scratch = await createScratch();
      const fresh = { cwd: scratch.path, env: { HOME: scratch.path, GENKAN_HOME: join(scratch.path, 'home') } };
      try {
        await installHost({ home: fresh.env.GENKAN_HOME, program: CLI });
        for (const { name, args = [], grants, record } of changes) {
          record(id, await clock(() => (grants ? confirmed : piped)([...name.split(' '), ...args], fresh)));
        }
      } finally {
        await scratch.remove();
      }
    }
  });
};
