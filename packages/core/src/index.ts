/**
 * What an agent and an extension share: tools, errors, policy and masking. It uses neither `node:*` nor `chrome.*`.
 * @packageDocumentation
 */
export { ERROR_CODES, type ErrorCode, GenkanError, type Refusal } from './errors.js';
export { REFERENCE_EXTENSION } from './extension-id.js';
export { LIMITS } from './limits.js';
export * from './mask/index.js';
export { isWebOrigin, originPattern, parseWebUrl, webOrigin } from './origin.js';
export { DEFAULT_POLICY, POLICY_FIELDS, type Policy, type PolicyField } from './policy/policy.js';
export { defineTool, type Risk, type Scope, type ToolContent, type ToolDefinition } from './tools/define.js';
export { imageSchema } from './tools/reading.js';
export { type BrowserTool, browserTool, browserTools } from './tools/standard.js';
export type { ListedTool } from './wire/calls.js';
export type { AuditRecord, HealthCheck, PolicyRevision } from './wire/control.js';
export { type ClientView, LANGUAGES, type Language } from './wire/host-state.js';
