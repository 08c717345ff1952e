// Makes a fresh clone ready to run: `node scripts/bootstrap.js [--for-tests]`. It must load with no package installed.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const cwd = join(import.meta.dirname, '..');
const forTests = process.argv.includes('--for-tests');
const onPath = (name) => (process.env.PATH ?? '').split(delimiter).some((folder) => existsSync(join(folder, name)));
const canUseApt = process.getuid?.() === 0 && onPath('apt-get');

/** The Debian packages that tests use, each with whether this machine already has what it provides. */
const TEST_PACKAGES = {
  xvfb: onPath('Xvfb'),
  'gnome-keyring': onPath('gnome-keyring-daemon'),
  dbus: onPath('dbus-run-session'),
  python3: existsSync('/usr/bin/python3'),
  'python3-doc': existsSync('/usr/share/doc/python3/html'),
};

function run(command, ...args) {
  console.error(`$ ${command} ${args.join(' ')}`);
  const env = { ...process.env, DEBIAN_FRONTEND: 'noninteractive' };
  // npm is a batch file on Windows.
  return (
    spawnSync(command, args, { cwd, env, stdio: ['ignore', 2, 2], shell: process.platform === 'win32' }).status === 0
  );
}

function fail(message) {
  console.error(message);
  process.exit(1);
}

function aptInstall(...packages) {
  run('apt-get', 'update', '-qq');
  return run('apt-get', 'install', '-y', '-qq', '--no-install-recommends', ...packages);
}

const modified = (file) => statSync(join(cwd, file), { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (Number.parseInt(process.versions.node, 10) < 26)
  fail(`Genkan needs Node 26 or later, and this is ${process.version}.`);

if (modified('node_modules/.package-lock.json') < modified('package-lock.json')) {
  run('npm', 'ci', '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund') ||
    fail('The packages did not install.');
}
run('npm', 'run', '--silent', forTests ? 'build' : 'build:js') || fail('The build failed.');

if (process.platform !== 'win32') {
  const { findChromium } = await import('genkan/testing');
  // Ubuntu's package is only a Snap, which the search passes over.
  if (!findChromium() && canUseApt) aptInstall('chromium');
  if (!findChromium())
    run('npx', 'playwright-core', 'install', '--no-shell', ...(canUseApt ? ['--with-deps'] : []), 'chromium');
  if (!findChromium())
    fail('No Chromium was found, and none could be installed. Install it, or set GENKAN_CHROMIUM to its path.');
}

const missing = Object.keys(TEST_PACKAGES).filter((name) => !TEST_PACKAGES[name]);
if (forTests && process.platform === 'linux' && missing.length > 0 && !(canUseApt && aptInstall(...missing))) {
  console.error(`Some tests will fail without these: sudo apt-get install ${missing.join(' ')}`);
}
