import { GenkanError, LIMITS, maskText } from '@genkan/core';
import { type Page, topFrame } from '../../frames/index.js';
import type { Kit } from '../../kit.js';
import { partOf } from './budget.js';

/** What the closing line of a cut reply costs. */
const NOTE_TOKENS = 20;

interface Kept {
  sessionId: string;
  nonce: string;
  text: string;
}

/** A cursor continues the text as it was first read, so a page that changes meanwhile neither loses nor repeats a line. */
function cursorsService(kit: Kit): Map<string, Kept> {
  const kept = new Map<string, Kept>();
  // A text may hold a frame of a site that is no longer approved.
  kit.on('trustChanged', () => kept.clear());
  kit.on('halted', () => kept.clear());
  kit.on('sessionClosed', (closed) => {
    for (const [id, { sessionId }] of kept) if (sessionId === closed) kept.delete(id);
  });
  return kept;
}

function keep(kept: Map<string, Kept>, id: string, entry: Kept): void {
  kept.delete(id);
  let chars = [...kept.values()].reduce((sum, { text }) => sum + text.length, entry.text.length);
  for (const [oldId, { text }] of kept) {
    if (chars <= LIMITS.cursorChars && kept.size < LIMITS.cursorTexts) break;
    chars -= text.length;
    kept.delete(oldId);
  }
  kept.set(id, entry);
}

/** Answers with as much of a text as the budget allows, from its start or from a cursor. */
export async function paged(
  page: Page,
  { maxTokens = LIMITS.replyTokens, cursor }: { maxTokens?: number | undefined; cursor?: string | undefined },
  read: () => Promise<string>,
): Promise<{ text: string; cursor?: string }> {
  const { kit, session } = topFrame(page).caller;
  const kept = kit.use(cursorsService);
  const [, id = crypto.randomUUID().slice(0, 6), from = '0'] = cursor?.trim().match(/^(\w+)-(\d+)$/) ?? [];
  const tokens = Math.max(maxTokens - NOTE_TOKENS, Math.ceil(maxTokens / 2));
  // Half a secret would not be recognised, so a text that is cut cannot wait to be masked on its way out.
  const cuttable = (text: string): string =>
    partOf(text, 0, tokens).next === undefined ? text : maskText(text, kit.secrets());
  const entry = cursor ? kept.get(id) : { sessionId: session.id, nonce: page.nonce, text: cuttable(await read()) };
  if (entry?.sessionId !== session.id || entry.nonce !== page.nonce || Number(from) > entry.text.length) {
    throw new GenkanError(
      'INVALID_ARGUMENT',
      'That cursor has expired, or is not from this page.',
      'Read the page again without a cursor.',
    );
  }
  const { part, next } = partOf(entry.text, Number(from), tokens);
  if (next === undefined) return { text: part || '[nothing visible]' };
  keep(kept, id, entry);
  const left = Math.ceil((1 - next / entry.text.length) * 100);
  return { text: `${part}\n[cut: ${left}% left, cursor="${id}-${next}"]`, cursor: `${id}-${next}` };
}
