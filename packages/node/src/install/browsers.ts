import { existsSync } from 'node:fs';
import { homedir, release } from 'node:os';
import { posix, win32 } from 'node:path';
import type { HealthCheck } from '@genkan/core';

/** The browsers that Genkan can find by itself. */
export const BROWSER_NAMES = ['chrome', 'chromium', 'brave', 'edge', 'vivaldi', 'opera'] as const;

/** A browser that Genkan can find by itself. */
export type BrowserName = (typeof BROWSER_NAMES)[number];

/** A browser, and where it keeps its things for this user. */
export interface BrowserLocation {
  name: BrowserName;
  title: string;
  userDataDir: string;
  /** Where it looks for host manifests: folders, or on Windows registry keys. */
  places: string[];
}

/** The facts that decide where browsers keep their files. */
export interface Machine {
  platform: NodeJS.Platform;
  release: string;
  homedir: string;
  env: NodeJS.ProcessEnv;
}

interface Layout {
  title: string;
  linux: string;
  darwin: string;
  win32: string;
  registry: string;
  flatpak: string;
  /** Some builds of these browsers read Chrome's manifests instead of their own. */
  borrowsChromeOn?: NodeJS.Platform[];
}

const LAYOUTS: Record<BrowserName, Layout> = {
  chrome: {
    title: 'Google Chrome',
    linux: 'google-chrome',
    darwin: 'Google/Chrome',
    win32: 'Google/Chrome/User Data',
    registry: 'Google\\Chrome',
    flatpak: 'com.google.Chrome',
  },
  chromium: {
    title: 'Chromium',
    linux: 'chromium',
    darwin: 'Chromium',
    win32: 'Chromium/User Data',
    registry: 'Chromium',
    flatpak: 'org.chromium.Chromium',
  },
  brave: {
    title: 'Brave',
    linux: 'BraveSoftware/Brave-Browser',
    darwin: 'BraveSoftware/Brave-Browser',
    win32: 'BraveSoftware/Brave-Browser/User Data',
    registry: 'BraveSoftware\\Brave-Browser',
    flatpak: 'com.brave.Browser',
    borrowsChromeOn: ['darwin', 'win32'],
  },
  edge: {
    title: 'Microsoft Edge',
    linux: 'microsoft-edge',
    darwin: 'Microsoft Edge',
    win32: 'Microsoft/Edge/User Data',
    registry: 'Microsoft\\Edge',
    flatpak: 'com.microsoft.Edge',
  },
  vivaldi: {
    title: 'Vivaldi',
    linux: 'vivaldi',
    darwin: 'Vivaldi',
    win32: 'Vivaldi/User Data',
    registry: 'Vivaldi',
    flatpak: 'com.vivaldi.Vivaldi',
    borrowsChromeOn: ['win32'],
  },
  opera: {
    title: 'Opera',
    linux: 'opera',
    darwin: 'com.operasoftware.Opera',
    win32: 'Opera Software/Opera Stable',
    registry: 'Google\\Chrome',
    flatpak: 'com.opera.Opera',
    borrowsChromeOn: ['linux', 'darwin'],
  },
};

const thisMachine = (): Machine => ({
  platform: process.platform,
  release: release(),
  homedir: homedir(),
  env: process.env,
});

function userDataDir(name: BrowserName, { platform, homedir, env }: Machine): string {
  const layout = LAYOUTS[name];
  if (platform === 'darwin') return posix.join(homedir, 'Library/Application Support', layout.darwin);
  if (platform === 'win32') {
    const [base, folder] = name === 'opera' ? [env.APPDATA, 'Roaming'] : [env.LOCALAPPDATA, 'Local'];
    return win32.join(base || win32.join(homedir, 'AppData', folder), layout.win32);
  }
  return posix.join(env.CHROME_CONFIG_HOME || env.XDG_CONFIG_HOME || posix.join(homedir, '.config'), layout.linux);
}

function ownPlace(name: BrowserName, machine: Machine): string {
  return machine.platform === 'win32'
    ? `HKCU\\Software\\${LAYOUTS[name].registry}\\NativeMessagingHosts`
    : posix.join(userDataDir(name, machine), 'NativeMessagingHosts');
}

/** Where a browser keeps its things, whether or not it is installed. */
export function locateBrowser(name: BrowserName, machine: Machine = thisMachine()): BrowserLocation {
  const { title, borrowsChromeOn } = LAYOUTS[name];
  const owners: BrowserName[] = borrowsChromeOn?.includes(machine.platform) ? [name, 'chrome'] : [name];
  const places = owners.map((owner) => ownPlace(owner, machine));
  return { name, title, userDataDir: userDataDir(name, machine), places };
}

/** The browsers that this user has started at least once. */
export function findBrowsers(machine: Machine = thisMachine()): BrowserLocation[] {
  // The folder alone proves nothing: every program that registers a host creates it.
  return BROWSER_NAMES.map((name) => locateBrowser(name, machine)).filter(({ userDataDir }) =>
    existsSync(`${userDataDir}/Local State`),
  );
}

/** Browsers that are there but cannot start the host, each with the way out. */
export function findUnreachableBrowsers(machine: Machine = thisMachine()): HealthCheck[] {
  if (machine.platform !== 'linux') return [];
  const checks = BROWSER_NAMES.flatMap((name): HealthCheck[] => {
    const { title, flatpak } = LAYOUTS[name];
    return Object.entries({ Snap: `snap/${name}`, Flatpak: `.var/app/${flatpak}` })
      .filter(([, folder]) => existsSync(posix.join(machine.homedir, folder)))
      .map(([format]) => ({
        name: `${title} (${format})`,
        status: 'warn',
        detail: `A ${format} runs in a sandbox, from which it cannot start Genkan's host.`,
        cure: `Install ${title} from a .deb or .rpm package, start it once, and run \`genkan setup\`.`,
      }));
  });
  if (/microsoft/i.test(machine.release)) {
    checks.push({
      name: 'WSL',
      status: 'warn',
      detail: 'This is WSL. A browser on Windows cannot start a host that is installed in Linux.',
      cure: 'Run `genkan setup` and your agent on Windows, or use a Linux browser inside WSL.',
    });
  }
  return checks;
}
