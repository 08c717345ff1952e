// Runs the Windows side of attestation, the bridge and the launcher under Wine. Build first. It is not part of `npm test`.
//
//   node scripts/wine.mjs path/to/node.exe
//
// On Windows itself, `node scripts/wine.mjs` runs the same checks. Wine enforces neither the pipe's access list nor
// its first-instance flag, so a pass there says nothing about those.
import assert from 'node:assert/strict';
import { execFileSync, execSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

const script = fileURLToPath(import.meta.url);
const root = resolve(script, '../..');
const [role, home] = process.argv.slice(2);

/** npm installs only this system's build of koffi. */
function addWindowsKoffi(scratch) {
  const target = join(root, 'node_modules/@koromix/koffi-win32-x64');
  if (existsSync(target)) return;
  const { version } = JSON.parse(readFileSync(join(root, 'node_modules/koffi/package.json'), 'utf8'));
  const pack = ['pack', '--silent', `@koromix/koffi-win32-x64@${version}`];
  const tarball = execFileSync('npm', pack, { cwd: scratch, encoding: 'utf8' }).trim();
  mkdirSync(target);
  execFileSync('tar', ['-xzf', join(scratch, tarball), '-C', target, '--strip-components=1']);
}

async function underWine(nodeExe, scratch) {
  assert.ok(nodeExe && existsSync(nodeExe), 'Give the path of a 64-bit node.exe.');
  addWindowsKoffi(scratch);
  const env = {
    ...process.env,
    WINEPREFIX: join(scratch, 'wine'),
    WINEDEBUG: '-all',
    WINEDLLOVERRIDES: 'mscoree,mshtml=',
  };
  // Node under Wine cannot use a Unix socket or pipe as its output, but it can use a file.
  const log = join(scratch, 'log');
  const command =
    'wine winecfg -v win10; wine "$0" "$1" </dev/null >"$2" 2>&1; status=$?; cat "$2"; wineserver -k; wineserver -w; exit $status';
  const [status] = await once(spawn('sh', ['-c', command, nodeExe, script, log], { env, stdio: 'inherit' }), 'exit');
  process.exitCode = status ?? 1;
}

async function host() {
  const { listenBridge } = await import('@genkan/node');
  const listener = await listenBridge({
    home,
    onConnection(connection) {
      connection.send({ type: 'browser', id: 'b', label: 'Wine', tools: { enabled: [], custom: [] } });
      connection.onFrame(({ type, id, args }) => {
        if (type === 'call') connection.send({ type: 'result', id, output: { client: connection.identity, args } });
      });
    },
  });
  console.log('listening');
  await once(process.stdin.resume(), 'end');
  await listener.close();
}

async function check(scratch) {
  const genkan = await import('@genkan/node');
  const self = await genkan.attestSelf({ home: scratch });
  assert.match(self.user, /^S-1-/);
  assert.equal(genkan.anchorFor(self).script, script);
  console.log('ok: this process is measured, with its SID and script');

  const parent = execFileSync(process.execPath, [script, 'parent', scratch], { input: '' });
  assert.deepEqual(JSON.parse(parent), self);
  console.log("ok: a child finds this process through stdin's pipe");

  const { default: koffi } = await import('koffi');
  const { publisherOf } = await import('../packages/node/dist/attest/authenticode.js');
  assert.equal(publisherOf(koffi, script), undefined);
  console.log(
    `ok: an unsigned file has no publisher; this node.exe has ${publisherOf(koffi, process.execPath) ?? 'none'}`,
  );

  const broker = await genkan.createBroker({ home: scratch });
  const child = spawn(process.execPath, [script, 'host', scratch], { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(child.stdout, 'data');
  const [endpoint] = genkan.findBridges(scratch);
  await assert.rejects(genkan.dialBridge({ home: scratch, endpoint, name: 'wine' }), /not the installed Genkan host/);
  console.log('ok: a host that is not the installed one is refused');

  await genkan.installHost({ home: scratch, program: script });
  const url = 'x'.repeat(500_000);
  assert.deepEqual(await broker.session().call('tab_open', { url }), { client: self, args: { url } });
  console.log('ok: a broker and a host attest each other over the named pipe, and a large call returns');

  const dials = Array.from({ length: 4 }, () => genkan.dialBridge({ home: scratch, endpoint, name: 'wine' }));
  for (const link of await Promise.all(dials)) link.close();
  console.log('ok: four brokers dial at once');

  await broker.close();
  child.stdin.end();
  assert.deepEqual(await once(child, 'exit'), [0, null]);
  assert.deepEqual(genkan.findBridges(scratch), []);
  console.log('ok: the host stops and leaves nothing');

  const { launcherPath } = await import('@genkan/node/admin');
  for (const name of ['a&b (x)!^', '100% x', 'a%b%c']) {
    const home = join(scratch, name);
    const program = join(home, 'bin', 'program.cjs');
    mkdirSync(join(home, 'bin'), { recursive: true });
    writeFileSync(program, 'console.log(JSON.stringify([process.env.GENKAN_HOME, ...process.argv.slice(2)]))');
    await genkan.installHost({ home, program });
    const [seen, ...args] = JSON.parse(execSync(`"${launcherPath(home)}" origin`));
    assert.deepEqual([resolve(seen), ...args], [home, 'host', 'origin']);
  }
  await assert.rejects(genkan.installHost({ home: join(scratch, '%OS%'), program: script }), /for a variable/);
  console.log('ok: the launcher starts from a home with the characters that cmd treats specially');

  assert.equal((await genkan.openTrustStore({ home: scratch }).restrict({ type: 'kill' })).killed, true);
  console.log('ok: the trust record is locked and written');
}

if (role === 'host') await host();
else if (role === 'parent') console.log(JSON.stringify(await (await import('@genkan/node')).attestParent({ home })));
else {
  const scratch = mkdtempSync(join(tmpdir(), 'genkan-wine-'));
  try {
    await (process.platform === 'win32' ? check(scratch) : underWine(role, scratch));
  } finally {
    rmSync(scratch, { recursive: true, force: true });
  }
}
