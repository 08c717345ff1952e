import { accessSync, constants, existsSync, readdirSync, realpathSync, statSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, join } from 'node:path';

// Branded Chrome comes last: it forgets an unpacked extension at every restart.
const NAMES = [
  'chromium',
  'chromium-browser',
  'brave-browser',
  'microsoft-edge',
  'google-chrome',
  'google-chrome-stable',
];
const MAC_APPS = ['Chromium', 'Google Chrome for Testing', 'Brave Browser', 'Microsoft Edge', 'Google Chrome'];

const inMacApp = (folder: string, app: string): string => join(folder, `${app}.app`, 'Contents', 'MacOS', app);
const list = (folder: string): string[] =>
  existsSync(folder) ? readdirSync(folder).map((name) => join(folder, name)) : [];

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false;
  }
}

/** A Snap cannot start a native host, or see a profile in the temporary folder. Ubuntu's `chromium-browser` runs one. */
function isSnap(path: string): boolean {
  return realpathSync(path).endsWith('/snap') || (path.endsWith('/chromium-browser') && existsSync('/snap'));
}

function playwrightDownloads(env: NodeJS.ProcessEnv): string[] {
  const cache =
    process.platform === 'darwin'
      ? join(homedir(), 'Library', 'Caches')
      : (env.XDG_CACHE_HOME ?? join(homedir(), '.cache'));
  return list(env.PLAYWRIGHT_BROWSERS_PATH ?? join(cache, 'ms-playwright'))
    .filter((folder) => /chromium-\d+$/.test(folder))
    .reverse()
    .flatMap(list)
    .flatMap((build) => [join(build, 'chrome'), ...MAC_APPS.map((app) => inMacApp(build, app))]);
}

/**
 * Finds a browser that can run a sandbox: `GENKAN_CHROMIUM` if it is set, and otherwise the first on the `PATH`, in the
 * usual places, or among Playwright's downloads.
 * @throws If `GENKAN_CHROMIUM` names no program.
 */
export function findChromium(env: NodeJS.ProcessEnv = process.env): string | undefined {
  const chosen = env.GENKAN_CHROMIUM;
  if (chosen) {
    if (isProgram(chosen)) return chosen;
    throw new Error(
      `GENKAN_CHROMIUM is ${JSON.stringify(chosen)}, which is not a program. Give the browser's full path.`,
    );
  }
  const folders = [...(env.PATH ?? '').split(delimiter).filter(Boolean), '/usr/bin', '/usr/local/bin'];
  const [chromium = [], ...branded] = [NAMES.slice(0, 2), NAMES.slice(2)].map((names) =>
    names.flatMap((name) => folders.map((folder) => join(folder, name))),
  );
  const apps = MAC_APPS.flatMap((app) =>
    ['/Applications', join(homedir(), 'Applications')].map((at) => inMacApp(at, app)),
  );
  return [...chromium, ...playwrightDownloads(env), ...branded.flat(), ...apps].find(
    (path) => isProgram(path) && !isSnap(path),
  );
}
