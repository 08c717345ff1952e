/**
 * The sandbox in which an agent's own JavaScript composes tools.
 * @packageDocumentation
 */
export { scriptRunTool } from './script-run.js';
