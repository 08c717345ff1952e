import { readFile, realpath } from 'node:fs/promises';
import { isAbsolute, join } from 'node:path';
import { z } from 'zod';
import type { Identity } from './identity.js';
import { hashImage } from './image-hash.js';
import { sha256 } from './sha256.js';

const installationSchema = z.object({ runtime: z.string(), program: z.string() });

/**
 * Whether a process is Genkan's own program: the runtime and the bundle that the installation records, or exact copies
 * of them. Anything that cannot be read means no.
 */
export async function isInstalledProgram({ program }: Identity, home: string): Promise<boolean> {
  if (!program?.script || !isAbsolute(program.script)) return false;
  try {
    const installed = installationSchema.parse(JSON.parse(await readFile(join(home, 'installation.json'), 'utf8')));
    const [runtime, bundle] = await Promise.all([realpath(installed.runtime), realpath(installed.program)]);
    // Equal paths count too: a host that started before Node was updated in place still runs the older image.
    if (program.path !== runtime && program.hash !== (await hashImage(runtime, runtime, home))) return false;
    return program.script === bundle || sha256(await readFile(program.script)) === sha256(await readFile(bundle));
  } catch {
    return false;
  }
}
