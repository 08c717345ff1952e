/**
 * What every part of Genkan shares. It uses neither `node:*` nor `chrome.*`.
 * @packageDocumentation
 */
export * from './errors.js';
export * from './extension-id.js';
export * from './limits.js';
export * from './mask/index.js';
export * from './origin.js';
export * from './policy/baseline.js';
export * from './policy/policy.js';
export * from './refusals.js';
export * from './statement.js';
export * from './tools/arguments.js';
export * from './tools/define.js';
export * from './tools/listing.js';
export { imageSchema } from './tools/reading.js';
export * from './tools/standard.js';
export * from './wire/index.js';
