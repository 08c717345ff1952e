import { randomBytes } from 'node:crypto';
import { GenkanError } from '@genkan/core';
import { type Anchor, anchorFor, attestParent } from '@genkan/node';
import { anchorId, findPairing, listPairings, requireTerminal, tokenAnchor } from '@genkan/node/admin';
import { say } from '../terminal/output.js';
import { invalid } from '../terminal/values.js';
import { ACCEPT_IN_BROWSER, grant, openTrust } from '../trust.js';

interface PairClientOptions {
  name?: string;
  thisParent?: boolean;
  hash?: string;
  signer?: string;
  token?: boolean;
}

const WAYS = 'Give a code, or --name with one of --this-parent, --hash, --signer and --token.';

function parseHash(text: string): string {
  // As `sha256sum` prints it too, with the file's name after it.
  const hash = /^(?:sha-?256[:=])?([\da-f]{64})(?:\s|$)/.exec(text.trim().toLowerCase())?.[1];
  if (hash) return hash;
  throw invalid(text, 'a SHA-256 hash', 'A hash has 64 hexadecimal digits.');
}

/** With no way given, the only client that is waiting is meant. The confirmation shows which it is. */
function onlyWaiting(home: string): { name: string; anchor: Anchor } {
  const [first, ...others] = listPairings(home);
  if (!first) throw new GenkanError('INVALID_ARGUMENT', 'No client is waiting to be paired.', WAYS);
  if (!others.length) return first;
  const waiting = [first, ...others].map(({ code, name }) => `${code} (${name})`).join(', ');
  throw new GenkanError('INVALID_ARGUMENT', `Several clients are waiting: ${waiting}.`, 'Give the code of one.');
}

async function identify(
  home: string,
  code: string,
  options: PairClientOptions,
): Promise<{ name: string; anchor: Anchor; token?: string }> {
  const { name, thisParent, hash, signer } = options;
  const ways = [code || undefined, thisParent, hash, signer, options.token].filter((way) => way !== undefined);
  if (ways.length > 1) throw new GenkanError('INVALID_ARGUMENT', 'A client is recognised in one way only.', WAYS);
  if (code) return findPairing(home, code);
  if (!ways.length) return onlyWaiting(home);
  if (!name?.trim()) throw new GenkanError('INVALID_ARGUMENT', 'The client needs a name.', 'Add --name.');
  if (hash !== undefined) return { name, anchor: { grade: 'hash', hash: parseHash(hash) } };
  if (signer !== undefined) return { name, anchor: { grade: 'signer', signer: signer.trim() } };
  if (thisParent) return { name, anchor: anchorFor(await attestParent({ home })) };
  const token = randomBytes(32).toString('base64url');
  return { name, anchor: tokenAnchor(token), token };
}

export async function pairClient(code: string, options: PairClientOptions): Promise<void> {
  requireTerminal();
  const trust = openTrust();
  const { name, anchor, token } = await identify(trust.home, code, options);
  // Only a name that the person chose takes another client's place, never one that a client claims.
  const replace = options.name !== undefined;
  const { clients } = await grant(trust, { type: 'client_pair', name: options.name ?? name, anchor, replace });
  say(`Paired ${JSON.stringify(clients.find(({ id }) => id === anchorId(anchor))?.name)}.`, ACCEPT_IN_BROWSER);
  if (anchor.grade === 'signer' && process.platform === 'linux') say('Note: no program has a signer on Linux.');
  if (token) {
    say('', "Put this in the environment of the client's Genkan server. It is not shown again.");
    say(`GENKAN_CLIENT_TOKEN=${token}`);
  }
}
