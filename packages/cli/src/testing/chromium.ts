import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable, Writable } from 'node:stream';
import { DevTools } from './devtools.js';
import { findChromium } from './find-chromium.js';
import { until } from './until.js';

const QUIT_MS = 10_000;
const LOG_CHARS = 2000;
const WINDOW = { left: 0, top: 0, width: 1280, height: 900 };

const CALL_HOME = [
  'AutofillServerCommunication',
  'MediaRouter',
  'NetworkTimeServiceQuerying',
  'OptimizationHints',
  'Translate',
];
/** The address bar's popups are web pages, and loading them ahead takes a fifth of the processor time of a start. */
const PRELOAD_POPUPS = ['WebUIOmniboxPopup', 'WebUIOmniboxAimPopup', 'PreloadTopChromeWebUI'];

// None of these relaxes throttling or security, so that a page behaves as it does for a person.
const FLAGS = [
  '--remote-debugging-pipe',
  '--enable-unsafe-extension-debugging',
  '--no-first-run',
  '--no-default-browser-check',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-component-extensions-with-background-pages',
  '--disable-default-apps',
  '--disable-domain-reliability',
  '--disable-breakpad',
  '--disable-sync',
  '--disable-quic',
  '--disable-dev-shm-usage',
  `--disable-features=${[...CALL_HOME, ...PRELOAD_POPUPS]}`,
  // Two services call home despite the flags above. Chromium refuses to connect to port 9, so these go nowhere.
  '--gaia-url=https://signin.localhost:9',
  '--component-updater=url-source=https://update.localhost:9',
  '--password-store=basic',
  '--use-mock-keychain',
  '--hide-crash-restore-bubble',
];

export interface Launch {
  profile: string;
  extension: string;
  headless: boolean;
  browserArgs: readonly string[];
  env: NodeJS.ProcessEnv;
}

export interface Chromium {
  pid: number;
  devtools: DevTools;
  /** Quits as a person would, then ends whatever the browser left running. */
  quit(): Promise<void>;
}

export interface Target {
  targetId: string;
  type: string;
  url: string;
}

export async function listTargets(devtools: DevTools): Promise<Target[]> {
  return (await devtools.send<{ targetInfos: Target[] }>('Target.getTargets')).targetInfos;
}

export function hasDisplay(env: NodeJS.ProcessEnv): boolean {
  return process.platform !== 'linux' || Boolean(env.DISPLAY || env.WAYLAND_DISPLAY);
}

/** Starts Chromium. It exits by itself when its pipe closes, so it cannot outlive this process. */
export async function launchChromium({ profile, extension, headless, browserArgs, env }: Launch): Promise<Chromium> {
  const program = findChromium({ ...process.env, GENKAN_CHROMIUM: env.GENKAN_CHROMIUM });
  if (!program)
    throw new Error('No Chromium was found. Install it, or set GENKAN_CHROMIUM to its path. A Snap will not do.');
  if (!headless && !hasDisplay(env)) {
    throw new Error(
      'A visible browser needs a display, and DISPLAY is not set. Use `headless: true`, or run under xvfb-run.',
    );
  }
  const args = [
    ...FLAGS,
    `--user-data-dir=${profile}`,
    `--load-extension=${extension}`,
    ...(headless ? ['--headless', '--disable-gpu', '--screen-info={1440x1000}'] : []),
    // Chromium refuses to start as root with its sandbox on.
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ...browserArgs,
    'about:blank',
  ];
  const child = spawn(program, args, { env, detached: true, stdio: ['ignore', 'ignore', 'pipe', 'pipe', 'pipe'] });
  await once(child, 'spawn');
  const pid = child.pid as number;
  const exited = once(child, 'exit');
  let log = '';
  child.stderr?.setEncoding('utf8').on('data', (text: string) => {
    log = (log + text).slice(-LOG_CHARS);
  });
  const killGroup = (): void => {
    try {
      process.kill(-pid, 'SIGKILL');
    } catch {
      // Every process of the group has already gone.
    }
  };
  child.once('exit', killGroup);

  const devtools = new DevTools(child.stdio[4] as Readable, child.stdio[3] as Writable);
  try {
    const { targetId } = await until('the first tab', async () =>
      (await listTargets(devtools)).find(({ type }) => type === 'page'),
    );
    const { windowId } = await devtools.send<{ windowId: number }>('Browser.getWindowForTarget', { targetId });
    // The flag for this would size the prompt windows too.
    if (!browserArgs.some((flag) => flag.startsWith('--window-size')))
      await devtools.send('Browser.setWindowBounds', { windowId, bounds: WINDOW });
  } catch (cause) {
    killGroup();
    await exited;
    throw new Error(`${program} did not start. Set GENKAN_CHROMIUM to another browser, or mend this:\n${log}`, {
      cause,
    });
  }
  return {
    pid,
    devtools,
    async quit() {
      const impatience = setTimeout(killGroup, QUIT_MS);
      devtools.send('Browser.close').catch(() => {});
      await exited;
      clearTimeout(impatience);
      for (const pipe of child.stdio) pipe?.destroy();
    },
  };
}
