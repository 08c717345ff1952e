import { type ClientView, GenkanError } from '@genkan/core';
import { z } from 'zod';
import { type Identity, programText, sha256Hex } from './identity.js';
import { sha256 } from './sha256.js';

const TOKEN_CHARS = { min: 16, max: 512 };
const TOKEN_CURE = `Give it a random GENKAN_CLIENT_TOKEN of ${TOKEN_CHARS.min} to ${TOKEN_CHARS.max} characters, and pair that.`;

/**
 * What a paired client is recognised by. In `path` and `script` anchors, `hash` is the image at the time of pairing: it
 * is compared for the audit log, and decides nothing.
 */
export type Anchor =
  | { grade: 'signer'; signer: string }
  | { grade: 'hash'; hash: string }
  | { grade: 'path'; path: string; hash: string }
  | { grade: 'script'; path: string; script: string; hash: string }
  | { grade: 'token'; tokenHash: string };

/** Validates a stored anchor. */
export const anchorSchema: z.ZodType<Anchor> = z.discriminatedUnion('grade', [
  z.strictObject({ grade: z.literal('signer'), signer: programText }),
  z.strictObject({ grade: z.literal('hash'), hash: sha256Hex }),
  z.strictObject({ grade: z.literal('path'), path: programText, hash: sha256Hex }),
  z.strictObject({ grade: z.literal('script'), path: programText, script: programText, hash: sha256Hex }),
  z.strictObject({ grade: z.literal('token'), tokenHash: sha256Hex }),
]);

/** `${NAME}`, `$NAME` or `%NAME%`. A client that finds no such variable passes the words on, the same for everyone. */
const PLACEHOLDER = /^(?:\$\{.*\}|\$\w+|%\w+%)$/;

/**
 * The anchor of a client that presents this token. Space around it, such as a file's line end, is no part of it.
 * @throws `INVALID_ARGUMENT` if the token could be guessed.
 */
export function tokenAnchor(presented: string): Extract<Anchor, { grade: 'token' }> {
  const token = presented.trim();
  if (token.length < TOKEN_CHARS.min || token.length > TOKEN_CHARS.max) {
    throw new GenkanError('INVALID_ARGUMENT', `The client's token has ${token.length} characters.`, TOKEN_CURE);
  }
  if (PLACEHOLDER.test(token)) {
    throw new GenkanError('INVALID_ARGUMENT', "The client's token is a variable that was not filled in.", TOKEN_CURE);
  }
  return { grade: 'token', tokenHash: sha256(token) };
}

/**
 * The anchor to pair a process by.
 * @throws `CLIENT_NOT_PAIRED` if it has no token, and is a bare interpreter or could not be measured.
 */
export function anchorFor({ program, tokenHash }: Identity): Anchor {
  if (tokenHash) return { grade: 'token', tokenHash };
  if (!program) {
    throw new GenkanError('CLIENT_NOT_PAIRED', 'The system would not say which program this client is.', TOKEN_CURE);
  }
  const { path, hash, signer, interpreter, script } = program;
  if (!interpreter) return signer ? { grade: 'signer', signer } : { grade: 'path', path, hash };
  if (script) return { grade: 'script', path, script, hash };
  throw new GenkanError(
    'CLIENT_NOT_PAIRED',
    `This client is ${JSON.stringify(path)} with no script. Pairing it would admit anything that it runs.`,
    TOKEN_CURE,
  );
}

/**
 * Whether a process is the client that an anchor names. An interpreter matches only together with its script. A process
 * that presents a token is that token alone, or revoking it would leave the client served as its program.
 */
export function matchesAnchor(anchor: Anchor, { program, tokenHash }: Identity): boolean {
  if (anchor.grade === 'token') return anchor.tokenHash === tokenHash;
  if (!program || tokenHash) return false;
  if (anchor.grade === 'script') return anchor.path === program.path && anchor.script === program.script;
  if (program.interpreter) return false;
  if (anchor.grade === 'signer') return anchor.signer === program.signer;
  return anchor.grade === 'hash' ? anchor.hash === program.hash : anchor.path === program.path;
}

/** Whether a client's image was updated in place since it was paired. */
export function imageChanged(anchor: Anchor, { program }: Identity): boolean {
  return 'hash' in anchor && program !== null && anchor.hash !== program.hash;
}

function measuredParts(anchor: Anchor): string[] {
  switch (anchor.grade) {
    case 'signer':
      return [anchor.signer];
    case 'hash':
      return [anchor.hash];
    case 'path':
      return [anchor.path];
    case 'script':
      return [anchor.path, anchor.script];
    case 'token':
      return [anchor.tokenHash];
  }
}

/** Names a client by what its anchor measures, so an update in place keeps the id. */
export function anchorId(anchor: Anchor): string {
  return sha256(JSON.stringify([anchor.grade, ...measuredParts(anchor)])).slice(0, 32);
}

/** A client as the person sees it. */
export function describeClient(anchor: Anchor, name: string): ClientView {
  const id = anchorId(anchor);
  const program = anchor.grade === 'token' ? `token ${id.slice(0, 8)}` : measuredParts(anchor).join(' ');
  return { id, name, grade: anchor.grade, program };
}

/** An unpaired client as the person is asked about it. Anyone can make up a token, so its bearer is named too. */
export function describeApplicant(identity: Identity, name: string): ClientView {
  const view = describeClient(anchorFor(identity), name);
  if (view.grade !== 'token') return view;
  const { path = 'a program that could not be measured', script = '' } = identity.program ?? {};
  return { ...view, program: `${view.program} from ${path} ${script}`.trimEnd() };
}
