/**
 * Build a Chromium extension that gates every action of an agent.
 * @packageDocumentation
 */
export { type BridgeOptions, createBridge } from './create-bridge.js';
export type { Page } from './frames/pages.js';
export * from './gate/screens.js';
export {
  type Effect,
  type Intent,
  implement,
  type RunContext,
  type Step,
  type Tool,
  type ToolContext,
  type ToolOptions,
  type UploadContext,
} from './gate/tool.js';
export type { Kit, KitEvents, Service, Session, SiteLevel } from './kit.js';
export type { Tab } from './tabs/tabs.js';
export { standardTools } from './tools/standard.js';
