export type { NativeHostOptions } from './context.js';
export { runNativeHost } from './run.js';
export { type ConnectedBrowser, listConnectedBrowsers } from './status.js';
