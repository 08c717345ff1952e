import { expect, test } from 'vitest';
import { findUnreachableBrowsers, locateBrowser } from './browsers.js';
import { launcherScript, requireLaunchable } from './launcher.js';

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

test('the Windows launcher finds its home by itself, and keeps % and & in a path literal', () => {
  const script = launcherScript(
    'C:\\玄関',
    { runtime: 'C:\\100% A&B\\n.exe', program: 'C:\\玄関\\app\\g.js' },
    'win32',
  );
  expect(script).toContain('set "GENKAN_HOME=%~dp0.."\r\n"C:\\100%% A&B\\n.exe" "%~dp0..\\app\\g.js" host %*');
});

test('a Windows home with % is spelled out, and refused only if cmd would expand it', () => {
  const script = launcherScript('C:\\5%', { runtime: 'C:\\n.exe', program: 'C:\\5%\\g.js' }, 'win32');
  expect(script).toContain('set "GENKAN_HOME=C:\\5%%"\r\n"C:\\n.exe" "C:\\5%%\\g.js" host %*');
  const env = { OS: 'Windows_NT' };
  expect(() => requireLaunchable('C:\\5%\\%OS%', 'win32', env)).toThrow('%OS%');
  expect(() => requireLaunchable('C:\\a%b%OS', 'win32', env)).not.toThrow();
  expect(() => requireLaunchable('/%OS%', 'linux', env)).not.toThrow();
});
