import { execFileSync } from 'node:child_process';
import { chmodSync, existsSync, globSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { McpCommand } from 'genkan/testing';
import { launchChromium } from '../packages/cli/src/testing/chromium.js';
import { createScratch } from '../packages/cli/src/testing/scratch.js';
import { until } from '../packages/cli/src/testing/until.js';
import { connectMcp, startDisplay } from '../test/support/index.js';
import type { Contender, Dialect } from './contender.js';

interface Peer {
  package: string;
  version: string;
  /** Whether the server is a native binary rather than a Node program. */
  native?: boolean;
  /** `modules` is the `node_modules` that holds it; `port` is its Chromium's. */
  command(modules: string, port: string): McpCommand;
  dialect: Dialect;
  /** A last call, for a server that would otherwise leave a daemon running. */
  farewell?: string;
}

const playwright = (...flags: string[]): Peer => ({
  package: '@playwright/mcp',
  version: '0.0.88',
  command: (modules, port) => ({
    command: process.execPath,
    args: [join(modules, '@playwright/mcp/cli.js'), '--cdp-endpoint', `http://127.0.0.1:${port}`, ...flags],
    env: {},
  }),
  dialect: {
    navigate: (url) => ['browser_navigate', { url }],
    snapshot: () => ['browser_snapshot', {}],
    fill: (target, text) => ['browser_type', { target, text }],
    select: (target, value) => ['browser_select_option', { target, values: [value] }],
    click: (target) => ['browser_click', { target }],
    screenshot: () => ['browser_take_screenshot', { scale: 'css' }],
    ref: /\[ref=(\w+)\]/,
  },
});

/** The one page that chrome-devtools-mcp finds open. */
export const pageId = 1;

export const PEERS: Record<string, Peer> = {
  playwright: playwright(),
  'playwright-fast': playwright('--timeout-settle', '0', '--snapshot-mode', 'none', '--codegen', 'none'),
  'chrome-devtools': {
    package: 'chrome-devtools-mcp',
    version: '1.17.0',
    command: (modules, port) => ({
      command: process.execPath,
      args: [
        join(modules, '.bin/chrome-devtools-mcp'),
        '--browserUrl',
        `http://127.0.0.1:${port}`,
        '--no-usage-statistics',
        '--no-performance-crux',
      ],
      env: { CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS: '1', CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS: '1' },
    }),
    dialect: {
      navigate: (url) => ['navigate_page', { pageId, url }],
      snapshot: () => ['take_snapshot', { pageId }],
      fill: (uid, value) => ['fill', { pageId, uid, value }],
      select: (uid, value) => ['fill', { pageId, uid, value }],
      click: (uid) => ['click', { pageId, uid }],
      screenshot: () => ['take_screenshot', { pageId }],
      ref: /uid=(\w+)/,
    },
  },
  'agent-browser': {
    package: 'agent-browser',
    version: '0.45.0',
    native: true,
    command(modules, port) {
      // npm installs the one build that suits this system.
      const [command = ''] = globSync(join(modules, '@agent-browser/cli-*/bin/agent-browser'));
      chmodSync(command, 0o755);
      return { command, args: ['mcp'], env: { AGENT_BROWSER_CDP: port, AGENT_BROWSER_NO_VERSION_CHECK: '1' } };
    },
    dialect: {
      navigate: (url) => ['agent_browser_open', { url }],
      snapshot: () => ['agent_browser_snapshot', { interactive: false }],
      controls: () => ['agent_browser_snapshot', {}],
      text: () => ['agent_browser_get_text', { selector: 'body' }],
      fill: (ref, text) => ['agent_browser_fill', { selector: `@${ref}`, text }],
      select: (ref, value) => ['agent_browser_select', { selector: `@${ref}`, values: [value] }],
      check: (ref) => ['agent_browser_check', { selector: `@${ref}` }],
      click: (ref) => ['agent_browser_click', { selector: `@${ref}` }],
      screenshot: () => ['agent_browser_screenshot', {}],
      ref: /ref=(\w+)/,
    },
    farewell: 'agent_browser_close',
  },
};

/** Installs a peer outside the workspace, once, and gives its `node_modules`. */
function install({ package: name, version }: Peer): string {
  const folder = join(tmpdir(), `genkan-bench-${process.getuid?.()}`, `${name.replace('/', '-')}-${version}`);
  const modules = join(folder, 'node_modules');
  if (existsSync(join(modules, '.package-lock.json'))) return modules;
  console.error(`Installing ${name}@${version} in ${folder}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  writeFileSync(join(folder, 'package.json'), '{}');
  const flags = ['--prefix', folder, '--ignore-scripts', '--no-audit', '--no-fund', '--loglevel=error'];
  execFileSync('npm', ['install', ...flags, `${name}@${version}`], { cwd: folder, stdio: ['ignore', 2, 2] });
  return modules;
}

/** A peer attached to a headed Chromium of its own, which has the same flags as Genkan's. */
export async function startPeer(id: string, peer: Peer): Promise<Contender> {
  const modules = install(peer);
  const undo: (() => Promise<unknown>)[] = [];
  async function close(): Promise<void> {
    for (const step of undo.splice(0).reverse()) await step().catch((error) => console.error(`${id}: ${error}`));
  }
  try {
    const scratch = await createScratch();
    undo.push(scratch.remove);
    const display = await startDisplay();
    undo.push(display.close);
    const confined = { HOME: scratch.path, TMPDIR: scratch.path, XDG_RUNTIME_DIR: scratch.path };
    const profile = join(scratch.path, 'profile');
    const chromium = await launchChromium({
      profile,
      extension: '',
      headless: false,
      browserArgs: ['--remote-debugging-port=0'],
      env: { ...process.env, ...display.env, ...confined },
    });
    undo.push(chromium.quit);
    const portFile = join(profile, 'DevToolsActivePort');
    const port = await until(
      'a debugging port',
      () => existsSync(portFile) && readFileSync(portFile, 'utf8').split('\n')[0],
    );
    const { env, ...program } = peer.command(modules, port);
    const command = {
      ...program,
      env: { ...env, ...confined, DO_NOT_TRACK: '1' },
      cwd: scratch.path,
      stderr: 'ignore',
      // The client hangs up on a reply over 10 MiB, as agent-browser's snapshot of 50,000 elements is.
      maxBufferSize: 256 * 1024 * 1024,
    };
    const mcp = await connectMcp({ mcp: command }, 'bench');
    undo.push(mcp.close);
    const { farewell } = peer;
    if (farewell) undo.push(() => mcp.ok(farewell));
    return { id, dialect: peer.dialect, command, mcp, close };
  } catch (error) {
    await close();
    throw error;
  }
}
