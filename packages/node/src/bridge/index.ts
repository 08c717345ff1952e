export type { BridgeConnection } from './connection.js';
export { type BridgeLink, type DialOptions, dialBridge } from './dial.js';
export { type BridgeEndpoint, findBridges } from './endpoints.js';
export { type BridgeListener, type ListenOptions, listenBridge } from './listen.js';
