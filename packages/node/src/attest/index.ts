export {
  type Anchor,
  anchorFor,
  anchorId,
  anchorSchema,
  describeClient,
  imageChanged,
  matchesAnchor,
  tokenAnchor,
} from './anchor.js';
export { type AttestOptions, attestParent, attestPeer, attestSelf } from './attest.js';
export type { Identity, Program } from './identity.js';
