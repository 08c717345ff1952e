import { browserTool, LIMITS } from '@genkan/core';
import { implement } from '../../gate/tool.js';
import { TAB_NEEDS } from '../needs.js';
import { maskedSnapshot } from './document.js';
import { type Match, search } from './search.js';

function listed(matches: Match[]): string {
  const lines: string[] = [];
  let lastHeading: string | undefined;
  for (const { line, heading, next } of matches.slice(0, LIMITS.listedMatches)) {
    if (heading && heading !== lastHeading && heading !== line) lines.push(heading);
    lastHeading = heading;
    if (lines.at(-1) !== line || line.search(/" @\d/) < 0) lines.push(line);
    if (next) lines.push(next);
  }
  const rest = matches.length - LIMITS.listedMatches;
  if (rest > 0) lines.push(`[cut: ${rest} more lines match; give a longer text or a role]`);
  return lines.join('\n');
}

export const pageFind = implement(
  browserTool('page_find'),
  async ({ page, input: { text, role } }) => {
    const snapshot = await maskedSnapshot(page);
    const matches = search(snapshot, text, role);
    if (matches.length > 0) return { text: listed(matches) };
    const elsewhere = role ? search(snapshot, text).length : 0;
    return { text: elsewhere > 0 ? `No match with that role. Without one: ${elsewhere}.` : 'No match.' };
  },
  TAB_NEEDS,
);
