import type { NativeHostOptions } from './context.js';
import { createFrameDecoder, encodeFrame } from './framing.js';
import { openLink } from './link.js';

const STOP_SIGNALS = ['SIGTERM', 'SIGINT', 'SIGHUP'] as const;

/**
 * Makes this process the native messaging host of the browser that started it, and resolves when that browser lets go.
 * It takes over stdin and stdout: whatever else the process prints goes to stderr.
 */
export async function runNativeHost(options: NativeHostOptions): Promise<void> {
  const { stdin, stdout, stderr } = process;
  const write = stdout.write.bind(stdout);
  stdout.write = stderr.write.bind(stderr);
  // Without a listener, this signal would open the inspector to any local program.
  if (process.platform !== 'win32') process.on('SIGUSR1', () => {});
  // A browser may close the host's stderr, and a diagnostic is not worth dying for.
  stderr.on('error', () => {});

  const link = openLink(options, (frame) => void write(encodeFrame(frame)));
  const decode = createFrameDecoder();
  try {
    await new Promise<void>((resolve, reject) => {
      for (const signal of STOP_SIGNALS) process.once(signal, () => resolve());
      stdout.on('error', () => resolve());
      stdin.on('error', reject).on('end', resolve);
      stdin.on('data', (chunk: Buffer) => {
        try {
          for (const text of decode(chunk)) link.receive(text);
        } catch (error) {
          reject(error);
        }
      });
    });
  } finally {
    stdin.destroy();
    await link.close();
  }
}
