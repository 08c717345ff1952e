import { setFlagsFromString } from 'node:v8';

/** Prepares the MCP server or the host, which run all day. The libraries leave such process-wide choices to us. */
function prepareToServe(): void {
  // Without a listener, this signal would open the inspector to any local program.
  if (process.platform !== 'win32') process.on('SIGUSR1', () => {});
  // A call's garbage dies at once, so a growing young generation would only hold on to memory.
  setFlagsFromString('--semi-space-growth-factor=1');
  // By default V8 lets tens of megabytes of older garbage gather, around a live heap of ten.
  setFlagsFromString('--optimize-for-size');
  // The optimising compilers would take another 10 MB as they warm up, to save a fifth of a millisecond a call.
  // `--max-opt` would say the same, but has no effect once V8 has started.
  setFlagsFromString('--no-turbofan');
  setFlagsFromString('--no-maglev');
}
// The young generation would grow while a command's modules load, so they are loaded after it has been capped.

export async function runMcp(): Promise<void> {
  prepareToServe();
  await (await import('./commands/mcp.js')).mcp();
}

export async function runHost(origin: string | undefined): Promise<void> {
  prepareToServe();
  await (await import('./commands/host.js')).host(origin);
}
