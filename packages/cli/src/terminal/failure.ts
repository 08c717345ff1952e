import { GenkanError } from '@genkan/core';
import { printable } from '@genkan/node/admin';

export const EXIT = { failed: 1, usage: 2, cancelled: 130 } as const;

/** Prints what went wrong and what to do next, and returns the exit code. */
export function reportFailure(error: unknown): number {
  const { code, message, hint } = GenkanError.wrap(error);
  console.error(printable(`genkan: ${message}`));
  if (hint)
    console.error(printable(error instanceof GenkanError ? hint : 'Run `genkan doctor` to look for the cause.'));
  if (code === 'CANCELLED') return EXIT.cancelled;
  return code === 'INVALID_ARGUMENT' ? EXIT.usage : EXIT.failed;
}
