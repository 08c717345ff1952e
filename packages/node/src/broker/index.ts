export { createBroker } from './create-broker.js';
export { describeTools, type InputSchema, TOOL_INSTRUCTIONS, type ToolDescriptions } from './describe.js';
export type {
  Broker,
  BrokerEvents,
  BrokerOptions,
  BrowserInfo,
  CallArguments,
  CallOptions,
  Session,
  ToolReply,
} from './types.js';
