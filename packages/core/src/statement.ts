import { p256 } from '@noble/curves/nist.js';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, hexToBytes, randomBytes, utf8ToBytes } from '@noble/hashes/utils.js';

/** What a key can vouch for. The purpose is signed too, so a signature for one never serves another. */
export type Statement =
  | readonly [purpose: 'host', extensionNonce: string, extensionId: string, browserId: string]
  | readonly [purpose: 'browser', hostNonce: string, extensionId: string]
  | readonly [purpose: 'state', extensionNonce: string, body: string]
  | readonly [purpose: 'policy', body: string];

/** A P-256 key pair, in hex. */
export interface KeyPair {
  secretKey: string;
  publicKey: string;
}

const encode = (statement: Statement): Uint8Array => utf8ToBytes(JSON.stringify(['genkan/1', ...statement]));

/** Mints a key pair, or completes one from its secret half. */
export function createKeyPair(secretKey: string = bytesToHex(p256.utils.randomSecretKey())): KeyPair {
  return { secretKey, publicKey: bytesToHex(p256.getPublicKey(hexToBytes(secretKey))) };
}

/** Signs a statement with ECDSA over SHA-256. */
export function signStatement(statement: Statement, secretKey: string): string {
  return bytesToHex(p256.sign(encode(statement), hexToBytes(secretKey)));
}

/** Checks a signature. A malformed signature or key is simply not valid. */
export function verifyStatement(statement: Statement, signature: string, publicKey: string): boolean {
  try {
    return p256.verify(hexToBytes(signature), encode(statement), hexToBytes(publicKey));
  } catch {
    return false;
  }
}

/** The SHA-256 of a text, in hex. */
export function digest(text: string): string {
  return bytesToHex(sha256(utf8ToBytes(text)));
}

/** Names a host key or a browser by its public key: 128 bits, in hex. */
export function keyId(publicKey: string): string {
  return digest(publicKey).slice(0, 32);
}

/** A key id in groups of four, for a person to compare. */
export function fingerprint(id: string): string {
  return id.toUpperCase().replace(/.{4}(?!$)/g, '$& ');
}

/** 256 random bits, in hex. */
export function createNonce(): string {
  return bytesToHex(randomBytes(32));
}
