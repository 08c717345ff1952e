/**
 * How brokers, hosts and extensions talk: frames, signed statements, and the rules that every hop applies alike. Only
 * code that implements one of those three needs it.
 * @packageDocumentation
 */
export { nativeHostName } from './extension-id.js';
export * from './policy/baseline.js';
export { isToolEnabled, policyPatchSchema, policySchema, relaxedFields, restrictPolicy } from './policy/policy.js';
export { refusals } from './refusals.js';
export * from './statement.js';
export { isDeeperThan, parseArguments } from './tools/arguments.js';
export { renderReply } from './tools/define.js';
export { listTool } from './tools/listing.js';
export * from './wire/bridge.js';
export { PROTOCOL_VERSION, type ToolOffer } from './wire/calls.js';
export {
  type ControlOp,
  type ControlParams,
  type ControlResults,
  controlParams,
  type PresenceAct,
  type PresenceChallenge,
  type PresenceOutcome,
  presenceActSchema,
} from './wire/control.js';
export { type HostState, hostStateSchema } from './wire/host-state.js';
export * from './wire/native.js';
