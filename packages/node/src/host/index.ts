export type { NativeHostOptions } from './context.js';
export { runNativeHost } from './run.js';
