export { type BrokerFrame, brokerFrameSchema, type HostFrame, hostFrameSchema } from './bridge.js';
export { type ListedTool, PROTOCOL_VERSION, type ToolOffer } from './calls.js';
export * from './control.js';
export { type ClientView, type HostState, hostStateSchema, LANGUAGES, type Language } from './host-state.js';
export * from './native.js';
