export { confirmOnTerminal, requireTerminal, type TerminalGrant } from './terminal.js';
export {
  createPresenceVerifier,
  type PresenceRequest,
  type PresenceSubject,
  type PresenceVerifier,
  type PresenceVerifierOptions,
} from './verifier.js';
