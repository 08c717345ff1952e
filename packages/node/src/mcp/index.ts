/**
 * Serves Genkan's tools over the Model Context Protocol.
 * @packageDocumentation
 */
export { type McpToolServer, registerTools } from './register.js';
export { type ServeOptions, serveMcp } from './serve.js';
