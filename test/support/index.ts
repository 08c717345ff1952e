export { bundle } from './bundle.js';
export { startDisplay, startHeaded } from './display.js';
export { connectMcp, type Mcp, refOf } from './mcp.js';
export { CLI, ROOT } from './paths.js';
export { runInPty } from './pty.js';
export { type Route, type Site, serve } from './site.js';
