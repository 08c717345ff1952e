import { expect, test } from 'vitest';
import { findUnreachableBrowsers, locateBrowser } from './browsers.js';
import { launcherScript } from './launcher.js';

const linux = { platform: 'linux', release: '6.1.0', homedir: '/home/u', env: {} } as const;

test('browsers are located on each system', () => {
  expect(locateBrowser('edge', { ...linux, env: { XDG_CONFIG_HOME: '/cfg' } }).places).toEqual([
    '/cfg/microsoft-edge/NativeMessagingHosts',
  ]);
  expect(locateBrowser('brave', { ...linux, platform: 'darwin' }).places).toContain(
    '/home/u/Library/Application Support/Google/Chrome/NativeMessagingHosts',
  );
  expect(locateBrowser('edge', { ...linux, platform: 'win32', homedir: 'C:\\Users\\u' })).toMatchObject({
    userDataDir: 'C:\\Users\\u\\AppData\\Local\\Microsoft\\Edge\\User Data',
    places: ['HKCU\\Software\\Microsoft\\Edge\\NativeMessagingHosts'],
  });
});

test('WSL is named, with the way out', () => {
  expect(findUnreachableBrowsers(linux)).toEqual([]);
  expect(findUnreachableBrowsers({ ...linux, release: '5.15.1-microsoft-standard-WSL2' })).toMatchObject([
    { name: 'WSL', cure: expect.stringContaining('on Windows') },
  ]);
});

test('the Windows launcher keeps % and & in a path literal', () => {
  const script = launcherScript('C:\\100% A&B', { runtime: 'C:\\n.exe', program: 'C:\\100% A&B\\g.js' }, 'win32');
  expect(script).toContain('set "GENKAN_HOME=C:\\100%% A&B"\r\n"C:\\n.exe" "C:\\100%% A&B\\g.js" host %*');
});
