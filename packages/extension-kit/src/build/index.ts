/**
 * Turns a service worker and its tools into a folder that Chrome can load. It runs in Node.
 * @packageDocumentation
 */
export { type BuildOptions, buildExtension } from './build-extension.js';
export { buildManifest, type ManifestOptions } from './manifest.js';
