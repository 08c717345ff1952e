import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { GenkanError, type HealthCheck, REFERENCE_EXTENSION } from '@genkan/core';
import { PROTOCOL_VERSION, toExtensionSchema } from '@genkan/core/protocol';
import { launcherPath } from '@genkan/node/admin';

const LAUNCH_MS = 15_000;
const LENGTH_BYTES = 4;

function firstFrame(output: Buffer): unknown {
  try {
    return JSON.parse(output.toString('utf8', LENGTH_BYTES, LENGTH_BYTES + output.readUInt32LE(0)));
  } catch {
    return undefined;
  }
}

/** Runs the launcher as a browser would that has a bare environment and hangs up at once. */
async function run(launcher: string): Promise<{ output: Buffer; errors: string; code: number | null }> {
  const origin = `chrome-extension://${REFERENCE_EXTENSION.id}/`;
  const shell = process.platform === 'win32';
  const options = { env: { PATH: '', SystemRoot: process.env.SystemRoot }, timeout: LAUNCH_MS, shell };
  const host = shell ? spawn(`"${launcher}" ${origin}`, options) : spawn(launcher, [origin], options);
  host.stdin.on('error', () => {}).end();
  const [output, errors, [code]] = await Promise.all([
    host.stdout.toArray(),
    host.stderr.toArray(),
    once(host, 'close'),
  ]);
  return { output: Buffer.concat(output), errors: Buffer.concat(errors).toString(), code };
}

/** Really starts the host, and listens for its greeting. */
export async function checkLaunch(home: string): Promise<HealthCheck> {
  const name = 'Host';
  try {
    const { output, errors, code } = await run(launcherPath(home));
    const hello = toExtensionSchema.safeParse(firstFrame(output)).data;
    if (code !== 0 || hello?.type !== 'host_hello') {
      const said = /^.*(?:error|genkan:).*$/im.exec(errors)?.[0] ?? errors.trim();
      throw new Error(said.slice(0, 500) || `it gave no greeting, and ended with code ${code}`);
    }
    if (hello.protocol === PROTOCOL_VERSION)
      return { name, status: 'ok', detail: 'starts with a bare PATH, and answers' };
    const detail = `It speaks protocol ${hello.protocol}, and this program speaks ${PROTOCOL_VERSION}.`;
    return { name, status: 'fail', detail, cure: 'Run `genkan setup` from the newer of the two.' };
  } catch (error) {
    const detail = `It does not start: ${GenkanError.wrap(error).message}`;
    return { name, status: 'fail', detail, cure: 'Run `npx genkan doctor --fix`, which copies the program afresh.' };
  }
}
