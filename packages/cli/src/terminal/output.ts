import { styleText } from 'node:util';
import type { HealthCheck } from '@genkan/core';
import { printable } from '@genkan/node/admin';

/** Prints each argument as one line. */
export function say(...lines: string[]): void {
  for (const line of lines) console.log(printable(line));
}

/** Prints JSON. Its escapes stand for the same text, so a parser reads the exact values. */
export function sayJson(value: unknown, indent = 2): void {
  console.log(JSON.stringify(value, null, indent).split('\n').map(printable).join('\n'));
}

/** Prints rows in aligned columns. */
export function sayTable(rows: string[][]): void {
  const cells = rows.map((row) => row.map(printable));
  const widths = (cells[0] ?? []).map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  for (const row of cells) {
    const padded = row.map((cell, column) => cell.padEnd(widths[column] ?? 0));
    console.log(padded.join('  ').trimEnd());
  }
}

const COLOURS = { ok: 'green', warn: 'yellow', fail: 'red' } as const;

export function sayChecks(checks: HealthCheck[]): void {
  for (const { name, status, detail, cure } of checks) {
    const mark = process.stdout.hasColors?.() ? styleText(COLOURS[status], status.padEnd(4)) : status.padEnd(4);
    console.log(`${mark}  ${printable(`${name}: ${detail}`)}`);
    if (cure) say(`      ${cure}`);
  }
}
