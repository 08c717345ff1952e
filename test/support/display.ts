import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { type Sandbox, type SandboxOptions, startSandbox } from 'genkan/testing';

// The shell ends Xvfb when its stdin closes, which it does even if this process is killed.
const XVFB = 'Xvfb -displayfd 3 -screen 0 1440x1000x24 -nolisten tcp -noreset & exec 3>&-; read _; kill $!; wait';

/** A virtual display on Linux. Other systems have a real one. */
export async function startDisplay(): Promise<{ env: Record<string, string | undefined>; close(): Promise<void> }> {
  if (process.platform !== 'linux') return { env: {}, close: async () => {} };
  const shell = spawn('sh', ['-c', XVFB], { stdio: ['pipe', 'ignore', 'ignore', 'pipe'] });
  const exited = once(shell, 'exit');
  const close = async (): Promise<void> => {
    shell.stdin?.end();
    await exited;
  };
  const announcement = shell.stdio[3] as Readable;
  const [number] = await Promise.race([once(announcement, 'data'), once(announcement, 'end')]);
  if (number)
    return {
      env: { DISPLAY: `:${String(number).trim()}`, WAYLAND_DISPLAY: undefined, XDG_SESSION_TYPE: 'x11' },
      close,
    };
  await close();
  throw new Error('Xvfb did not start. Install it (the Debian package is xvfb).');
}

/** A sandbox with real windows, on a display of its own that closes with it. */
export async function startHeaded(options: SandboxOptions = {}): Promise<Sandbox> {
  const display = await startDisplay();
  try {
    const box = await startSandbox({ ...options, headless: false, env: { ...display.env, ...options.env } });
    const closeBox = box.close.bind(box);
    box.close = () => closeBox().finally(display.close);
    return box;
  } catch (error) {
    await display.close();
    throw error;
  }
}
