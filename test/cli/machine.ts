import { spawnSync } from 'node:child_process';
import {
  chmodSync,
  cpSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { CLI, ROOT } from '../support/paths.js';
import { runInPty } from '../support/pty.js';

export const PHRASE_PROMPT = 'Type "allow" to confirm';

/** A user's account with nothing in it. Its name has all that breaks careless quoting. */
export function newMachine() {
  const root = realpathSync(mkdtempSync(join(tmpdir(), 'genkan-cli-')));
  onTestFinished(() => {
    spawnSync('chmod', ['-R', 'u+w', root]);
    rmSync(root, { recursive: true, force: true, maxRetries: 3 });
  });
  chmodSync(root, 0o755);
  const user = join(root, `O'Neil 玄関 $HOME "x"`);
  mkdirSync(user);
  const env: Record<string, string> = { HOME: user, PATH: '/usr/bin:/bin', LANG: 'C.UTF-8' };

  const machine = {
    root,
    user,
    env,
    home: join(user, '.genkan'),
    /** How `genkan` is started. */
    command: { runtime: process.execPath, program: CLI },

    /** Runs a command with stdin piped. */
    run(args: string[], input = '') {
      const { runtime, program } = machine.command;
      const { status, stdout, stderr } = spawnSync(runtime, [program, ...args], { env, input, encoding: 'utf8' });
      return { status, stdout, stderr };
    },
    json: (...args: string[]) => JSON.parse(machine.run([...args, '--json']).stdout),
    terminal(args: string[], ids: { uid?: number; gid?: number } = {}) {
      const terminal = runInPty(machine.command.runtime, [machine.command.program, ...args], {
        env,
        cwd: user,
        ...ids,
      });
      onTestFinished(terminal.kill);
      return terminal;
    },
    /** Runs a command on a terminal, and answers its confirmation. */
    async confirm(args: string[], answer = 'allow') {
      const terminal = machine.terminal(args);
      await terminal.waitFor(PHRASE_PROMPT);
      terminal.write(`${answer}\r`);
      return { status: await terminal.exited, output: terminal.output() };
    },

    write(path: string, content: string | Buffer) {
      mkdirSync(dirname(join(user, path)), { recursive: true });
      writeFileSync(join(user, path), content);
      return join(user, path);
    },
    /** Leaves what a browser leaves once it has run, and gives its user-data folder. */
    addBrowser: (folder: string) => dirname(machine.write(`.config/${folder}/Local State`, '{}')),
    /** Every file of the user's, with its content. */
    files: () =>
      Object.fromEntries(
        readdirSync(user, { recursive: true, encoding: 'utf8' })
          .filter((name) => statSync(join(user, name)).isFile())
          .map((name) => [name, readFileSync(join(user, name), 'latin1')]),
      ),

    /** Lays the package out as npx does, and runs `genkan` from there from now on. */
    useNpxCache() {
      const cache = join(root, '_npx');
      const modules = join(cache, 'node_modules');
      for (const name of ['package.json', 'dist']) {
        cpSync(join(ROOT, 'packages/cli', name), join(modules, 'genkan', name), { recursive: true });
      }
      for (const name of ['koffi', '@koromix', '@napi-rs']) {
        cpSync(join(ROOT, 'node_modules', name), join(modules, name), { recursive: true, dereference: true });
      }
      machine.command.program = join(modules, 'genkan/dist/genkan.js');
      return cache;
    },
    /** Runs `genkan` on a Node of the user's own from now on, as a version manager would install it. */
    useOwnNode() {
      machine.command.runtime = join(root, 'versions/bin/node');
      cpSync(process.execPath, machine.command.runtime);
      return machine.command.runtime;
    },
  };
  return machine;
}

export type Machine = ReturnType<typeof newMachine>;
