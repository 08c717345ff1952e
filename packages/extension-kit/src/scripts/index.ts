/**
 * Page scripts, which adapt a site for agents, and the tools that reach them and a page's WebMCP tools.
 * @packageDocumentation
 */
export {
  definePageScript,
  type PageScript,
  type PageScriptApi,
  type PageScriptGrants,
  type PageScriptOptions,
  type ScriptRequest,
  type ScriptResponse,
  type ScriptTool,
  type ScriptValues,
  type ValueChange,
} from './define.js';
export { pageScriptTools } from './tools.js';
