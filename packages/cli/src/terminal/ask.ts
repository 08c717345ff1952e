import { createInterface } from 'node:readline';
import { setTimeout } from 'node:timers/promises';
import { confirm, isCancel, log } from '@clack/prompts';
import { GenkanError } from '@genkan/core';
import { printable } from '@genkan/node/admin';

const POLL_MS = 200;

/** The answer to a prompt. Ctrl+C and Escape end the command. */
export async function answerOf<Value>(prompt: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const answer = await prompt;
  if (isCancel(answer)) throw new GenkanError('CANCELLED', 'Stopped.', 'Run the command again to go on from here.');
  return answer as Exclude<Value, symbol>;
}

export function askYesNo(message: string, initialValue = true): Promise<boolean> {
  return answerOf(confirm({ message: printable(message), initialValue }));
}

/** One step of a guided command, with each argument on a line. */
export function tell(kind: 'success' | 'info' | 'warn' | 'step', ...lines: (string | undefined)[]): void {
  log[kind](lines.flatMap((line) => (line === undefined ? [] : printable(line))).join('\n'));
}

/** Waits for something that the person does elsewhere. It gives `undefined` if they press Enter instead. */
export async function waitOrSkip<Value>(what: string, look: () => Value | undefined): Promise<Value | undefined> {
  let found = look();
  if (found) return found;
  const input = createInterface({ input: process.stdin, terminal: false });
  let skipped = false;
  for (const event of ['line', 'close']) input.once(event, () => (skipped = true));
  tell('info', `Waiting for ${what}. Press Enter to do it later.`);
  try {
    while (!found && !skipped) {
      await setTimeout(POLL_MS);
      found = look();
    }
    return found;
  } finally {
    input.close();
  }
}
