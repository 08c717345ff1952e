/**
 * Let a Node agent use the browser that a person is signed in to.
 * @packageDocumentation
 */
export * from './attest/index.js';
export * from './audit/index.js';
export * from './bridge/index.js';
export * from './broker/index.js';
export * from './host/index.js';
export * from './install/index.js';
export * from './presence/index.js';
export * from './trust/index.js';
