import { once } from 'node:events';
import type { AuditRecord } from '@genkan/core';
import { say, sayJson } from '../terminal/output.js';
import { parseCount } from '../terminal/values.js';
import { openTrust, type ReportOptions } from '../trust.js';

function lineOf({ time, kind, ...fields }: AuditRecord): string {
  // Quotes keep a client's name from passing for further fields.
  const quoted = (text: string): string => (/^[\w:/.@-]+$/.test(text) ? text : JSON.stringify(text));
  return [time, kind, ...Object.entries(fields).map(([name, value]) => `${name}=${quoted(`${value}`)}`)].join(' ');
}

export async function audit(options: ReportOptions & { limit: string; follow?: boolean }): Promise<void> {
  const log = openTrust().audit;
  const limit = parseCount(options.limit);
  if (options.follow) {
    const stop = log.follow((record) => (options.json ? sayJson(record, 0) : say(lineOf(record))), limit);
    await once(process, 'SIGINT');
    return stop();
  }
  const records = log.read(limit);
  if (options.json) return sayJson(records);
  for (const record of records) say(lineOf(record));
  if (limit && !records.length) say('The audit log is empty.');
}
