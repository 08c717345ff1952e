export {
  BROWSER_NAMES,
  type BrowserLocation,
  type BrowserName,
  findBrowsers,
  findUnreachableBrowsers,
  locateBrowser,
  type Machine,
} from './browsers.js';
export { checkInstallation, checkRegistration } from './health.js';
export { type InstallOptions, installHost, uninstallHost } from './install-host.js';
export { launcherPath } from './launcher.js';
export type { ManifestState } from './manifest.js';
export { type Installation, programDigest, readInstallation } from './record.js';
export {
  inspectRegistration,
  parseExtensionId,
  type RegisterOptions,
  type Registration,
  readRegistrations,
  registerExtension,
  unregisterExtension,
} from './register.js';
