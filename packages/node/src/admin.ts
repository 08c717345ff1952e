/**
 * What an installer, a doctor or a settings screen needs. The `genkan` command is built on it; an agent has no use for it.
 * @packageDocumentation
 */
export { anchorId, describeClient, tokenAnchor } from './attest/anchor.js';
export { type ConnectedBrowser, listConnectedBrowsers } from './host/status.js';
export {
  BROWSER_NAMES,
  type BrowserLocation,
  type BrowserName,
  findBrowsers,
  findUnreachableBrowsers,
  locateBrowser,
} from './install/browsers.js';
export { checkInstallation, checkRegistration } from './install/health.js';
export { uninstallHost } from './install/install-host.js';
export { launcherPath } from './install/launcher.js';
export { type Installation, programDigest, readInstallation } from './install/record.js';
export { inspectRegistration, parseExtensionId, readRegistrations, unregisterExtension } from './install/register.js';
export { requireTerminal } from './presence/terminal.js';
export { printable } from './printable.js';
export { expandTilde } from './trust/home.js';
export { findPairing, listPairings, type PendingPairing } from './trust/pairing.js';
