import { printable } from '@genkan/node/admin';
import { Command, Option } from 'commander';
import { runMcp } from './long-running.js';
import { FLAGS, flagName } from './policy-flags.js';
import { EXIT } from './terminal/failure.js';
import { VERSION } from './version.js';

const collect = (value: string, earlier: string[] = []): string[] => [...earlier, value];

const reporting = (command: Command): Command => command.option('--json', 'print JSON');

function choosingBrowsers(command: Command): Command {
  return command
    .option('--browser <name>', 'chrome, chromium, brave, edge, vivaldi or opera (default: all found)', collect)
    .option('--user-data-dir <folder>', 'a browser that is started with this folder', collect)
    .option('--manifest-dir <folder>', 'a folder in which a browser looks for native hosts', collect);
}

function withPolicyFlags(command: Command): Command {
  for (const [field, { value, help }] of Object.entries(FLAGS)) {
    command.addOption(new Option(`${flagName(field)} <${value}>`, help).argParser(collect));
  }
  return command;
}

function addInstallation(program: Command): void {
  program.commandsGroup('Installation:');
  choosingBrowsers(program.command('setup'))
    .description('install or upgrade Genkan, step by step')
    .option('--file-store', "keep the host key in a private file, not in the system's credential store")
    .action(async (options) => (await import('./commands/setup.js')).setup(options));
  reporting(program.command('status'))
    .description('show what is connected, paired and switched on')
    .action(async (options) => (await import('./commands/status.js')).status(options));
  choosingBrowsers(reporting(program.command('doctor')))
    .description('launch the host, check each hop, and name the cure for what fails')
    .option('--fix', 'mend what can be mended')
    .action(async (options) => (await import('./commands/doctor.js')).doctor(options));
  program
    .command('uninstall')
    .description('remove what setup installed')
    .option('-y, --yes', 'do not ask first')
    .action(async (options) => (await import('./commands/uninstall.js')).uninstall(options));
  program
    .command('demo')
    .description('watch Genkan work in a throw-away browser profile')
    .action(async () => (await import('./commands/demo.js')).runDemo());
  program
    .command('mcp')
    .description('serve MCP on stdin and stdout (the default when stdin is not a terminal)')
    .action(runMcp);
}

function addAccess(program: Command): void {
  program.commandsGroup('Access:');
  program
    .command('kill')
    .description('stop every agent now')
    .action(async () => (await import('./commands/kill.js')).kill());
  program
    .command('unkill')
    .description('release the kill switch')
    .action(async () => (await import('./commands/kill.js')).unkill());
  program
    .command('pair-client')
    .description('let a program use the browser')
    .argument('[code...]', "the code from the client's refusal, or from the browser's prompt")
    .option('--name <name>', 'what to call it; replaces a client of that name')
    .option('--this-parent', 'the program that owns this terminal')
    .option('--hash <sha256>', 'the executable with this hash')
    .option('--signer <signer>', 'any executable with this signer (macOS, Windows)')
    .option('--token', 'issue a token, for a client that cannot be measured')
    .action(async (code, options) => (await import('./commands/pair-client.js')).pairClient(code.join(''), options));
  reporting(program.command('list-clients'))
    .description('list the paired clients')
    .action(async (options) => (await import('./commands/clients.js')).listClients(options));
  program
    .command('revoke-client')
    .description('unpair a client')
    .argument('[name]', 'its name or id')
    .option('--name <name>', 'the same, as a flag')
    .action(async (name, options) => (await import('./commands/clients.js')).revokeClient(options.name ?? name));
  reporting(program.command('client-cap'))
    .description('show or set how many clients a browser serves at once')
    .argument('[count]')
    .action(async (count, options) => (await import('./commands/clients.js')).clientCap(count, options));
  program
    .command('pair')
    .description('create the host key, and show the fingerprint to compare in the browser')
    .option('--reset', 'replace the key that is there')
    .option('--file-store', "keep it in a private file, not in the system's credential store")
    .action(async (options) => (await import('./commands/pair.js')).pair(options));
  reporting(program.command('enclave-status'))
    .description("show the host key's fingerprint and each browser's passkeys")
    .action(async (options) => (await import('./commands/pair.js')).enclaveStatus(options));
  program
    .command('revoke')
    .description("forget a browser's passkeys, or start over")
    .argument('[browser]', 'its label or id')
    .option('--all', 'destroy the host key, and forget every client and passkey')
    .action(async (browser, options) => (await import('./commands/revoke.js')).revoke(browser, options));
}

function addSettings(program: Command): void {
  program.commandsGroup('Settings and records:');
  const policies = () => import('./commands/policy.js');
  const policy = program.command('policy').description('show or change what agents may do');
  reporting(policy.command('show'))
    .description('show the policy')
    .action(async (options) => (await policies()).showPolicy(options));
  withPolicyFlags(policy.command('set'))
    .description('sign new values; a list replaces the one before')
    .action(async (flags) => (await policies()).setPolicy(flags));
  withPolicyFlags(policy.command('restrict'))
    .description('tighten values without being asked; lists are narrowed, and disabled tools added')
    .action(async (flags) => (await policies()).restrictPolicy(flags));
  reporting(policy.command('history'))
    .description('list the signed revisions')
    .action(async (options) => (await policies()).policyHistory(options));
  policy
    .command('rollback')
    .description('sign an earlier revision again')
    .argument('[revision]', '0 is the defaults (default: the one before this)')
    .option('--revision <revision>', 'the same, as a flag')
    .action(async (revision, options) => (await policies()).rollBackPolicy(options.revision ?? revision));

  const extensions = () => import('./commands/extension.js');
  const extension = program.command('extension').description('let other extensions use the host');
  choosingBrowsers(extension.command('add <id>'))
    .description('allow an extension, and register the host for it')
    .action(async (id, options) => (await extensions()).addExtension(id, options));
  reporting(extension.command('list'))
    .description('list the allowed extensions')
    .action(async (options) => (await extensions()).listExtensions(options));
  extension
    .command('remove <id>')
    .description('withdraw an extension, with its passkeys and registrations')
    .action(async (id) => (await extensions()).removeExtension(id));

  reporting(program.command('audit'))
    .description('show the audit log')
    .option('-n, --limit <count>', 'how many of the latest records', '50')
    .option('-f, --follow', 'go on printing new records')
    .action(async (options) => (await import('./commands/audit.js')).audit(options));

  const lang = reporting(program.command('lang'))
    .description("show or set the language of the extension's screens")
    .action(async (options) => (await import('./commands/lang.js')).showLanguage(options));
  lang
    .command('set <language>')
    .description('auto, en, zh_CN or zh_TW')
    .action(async (language) => (await import('./commands/lang.js')).setLanguage(language));
}

/** The command line. Each command's code is loaded only when it runs. */
function createProgram(): Command {
  const program = new Command('genkan')
    .description('Let any agent use the browser that you are signed in to, safely.')
    .version(VERSION, '-v, --version')
    .showHelpAfterError('Add --help to see what this command takes.')
    .configureOutput({ outputError: (text, write) => write(text.split('\n').map(printable).join('\n')) })
    .exitOverride(({ exitCode }) => process.exit(exitCode && EXIT.usage));
  addInstallation(program);
  addAccess(program);
  addSettings(program);
  return program;
}

export async function runCommandLine(args: string[]): Promise<void> {
  // As in `genkan audit | head`.
  process.stdout.on('error', ({ code }: NodeJS.ErrnoException) => process.exit(code === 'EPIPE' ? 0 : EXIT.failed));
  if (args.length) await createProgram().parseAsync(args, { from: 'user' });
  else await (await import('./commands/status.js')).statusOrSetup();
}
