export { admit } from './admit.js';
export type { Grant, Restriction } from './changes.js';
export { defaultHome } from './home.js';
export { findPairing, listPairings, type PendingPairing } from './pairing.js';
export type { Proof } from './proof.js';
export type { BrowserProfile, Credential, HostKey, KeyStore, PairedClient, TrustRecord, TrustState } from './record.js';
export { type ChangeSource, openTrustStore, type TrustStore, type TrustStoreOptions } from './store.js';
