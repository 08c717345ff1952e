/**
 * Let a Node agent use the browser that a person is signed in to. Most agents need only {@link createBroker}.
 * @packageDocumentation
 */
export { type Anchor, anchorFor } from './attest/anchor.js';
export { type AttestOptions, attestParent, attestPeer, attestSelf } from './attest/attest.js';
export type { Identity } from './attest/identity.js';
export type { AuditLog } from './audit/log.js';
export type { BridgeConnection } from './bridge/connection.js';
export { type BridgeLink, type DialOptions, dialBridge } from './bridge/dial.js';
export { type BridgeEndpoint, findBridges } from './bridge/endpoints.js';
export { type BridgeListener, type ListenOptions, listenBridge } from './bridge/listen.js';
export { createBroker } from './broker/create-broker.js';
export { describeTools, TOOL_INSTRUCTIONS, type ToolDescriptions } from './broker/describe.js';
export type {
  Broker,
  BrokerEvents,
  BrokerOptions,
  BrowserInfo,
  CallOptions,
  Session,
  ToolReply,
} from './broker/types.js';
export type { NativeHostOptions } from './host/context.js';
export { runNativeHost } from './host/run.js';
export { type InstallOptions, installHost } from './install/install-host.js';
export { type RegisterOptions, type Registration, registerExtension } from './install/register.js';
export { confirmOnTerminal, type TerminalGrant } from './presence/terminal.js';
export {
  createPresenceVerifier,
  type PresenceRequest,
  type PresenceSubject,
  type PresenceVerifier,
  type PresenceVerifierOptions,
} from './presence/verifier.js';
export { admit } from './trust/admit.js';
export type { Grant, Restriction } from './trust/changes.js';
export { defaultHome } from './trust/home.js';
export type { Proof } from './trust/proof.js';
export type { HostKey, PairedClient, TrustState } from './trust/record.js';
export { openTrustStore, type TrustStore, type TrustStoreOptions } from './trust/store.js';
