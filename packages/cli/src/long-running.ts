import { setFlagsFromString } from 'node:v8';

/** Prepares the MCP server or the host, which run all day. The libraries leave such process-wide choices to us. */
export function prepareToServe(): void {
  // Without a listener, this signal would open the inspector to any local program.
  if (process.platform !== 'win32') process.on('SIGUSR1', () => {});
  // A call's garbage dies at once, so a growing young generation would only hold on to memory.
  setFlagsFromString('--semi-space-growth-factor=1');
  // By default V8 lets tens of megabytes of older garbage gather, around a live heap of ten.
  setFlagsFromString('--optimize-for-size');
  // The optimising compiler would take another 15 MB as it warms up, to save a fifth of a millisecond a call.
  setFlagsFromString('--max-opt=1');
}
