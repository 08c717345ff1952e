import { realpath } from 'node:fs/promises';
import { isAbsolute } from 'node:path';
import { programDigest, readInstallation } from '../install/record.js';
import { tokenAnchor } from './anchor.js';
import type { Identity } from './identity.js';
import { hashImage } from './image-hash.js';

/**
 * Whether a process is Genkan's own program: the runtime and the bundle that the installation records, or exact copies
 * of them. Anything that cannot be read means no.
 */
export async function isInstalledProgram({ program }: Identity, home: string): Promise<boolean> {
  if (!program?.script || !isAbsolute(program.script)) return false;
  try {
    const installed = await readInstallation(home);
    if (!installed) return false;
    const [runtime, bundle] = await Promise.all([realpath(installed.runtime), realpath(installed.program)]);
    // Equal paths count too: a host that started before Node was updated in place still runs the older image.
    if (program.path !== runtime && program.hash !== (await hashImage(runtime, runtime, home))) return false;
    return program.script === bundle || (await programDigest(program.script)) === (await programDigest(bundle));
  } catch {
    return false;
  }
}

/** Who the client behind a peer is. Only Genkan's own program is believed about that: any other is itself the client. */
export async function clientOf(
  peer: Identity,
  { client, token }: { client?: Identity; token?: string },
  home: string,
): Promise<Identity> {
  const identity = client && (await isInstalledProgram(peer, home)) ? client : peer;
  return token === undefined ? identity : { ...identity, tokenHash: tokenAnchor(token).tokenHash };
}
