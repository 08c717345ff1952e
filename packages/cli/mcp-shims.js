// Stands in for the MCP SDK's Node shims in the bundle. They load Ajv at every start, to validate the answers to
// elicitations, which Genkan never sends. The SDK's other validator is far smaller.
export { default as process } from 'node:process';
export { CfWorkerJsonSchemaValidator as DefaultJsonSchemaValidator } from '@modelcontextprotocol/server/validators/cf-worker';
