/**
 * A real, paired, throw-away browser for tests and demonstrations.
 * @packageDocumentation
 */
export { type BrowserOptions, startBrowser, type TestBrowser } from './browser.js';
export { findChromium } from './find-chromium.js';
export type { Answer, Prompt, PromptHandler, SeenPrompt } from './prompts.js';
export { type McpCommand, type ProfileOptions, type Sandbox, type SandboxOptions, startSandbox } from './sandbox.js';
export type { PageCode, Screen } from './screen.js';
export type { Truthy } from './until.js';
