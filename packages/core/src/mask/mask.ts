import { cardSpans } from './cards.js';
import { knownSpans, spellings } from './known.js';
import { isSecretKey, shapeSpans } from './shapes.js';
import type { Span } from './span.js';

/** What stands in place of a secret. */
export const MASK = '[masked]';

/** Masking one secret can set free another that touched it. */
const PASSES = 4;

/** A text that has nothing to mask unless it holds a known value. Most keys and short values are such. */
const PLAIN = /^[A-Za-z ]{0,19}$/;

function spansOf(text: string, spelled: readonly string[]): Span[] {
  const shaped = PLAIN.test(text) ? [] : [...shapeSpans(text), ...cardSpans(text)];
  const spans = [...shaped, ...knownSpans(text, spelled)].sort(([a], [b]) => a - b);
  const merged: Span[] = [];
  for (const [start, end] of spans) {
    const last = merged.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else if (start < end) merged.push([start, end]);
  }
  const isMasked = ([start, end]: Span): boolean =>
    end - start <= MASK.length && text.slice(Math.max(0, end - MASK.length), start + MASK.length).includes(MASK);
  return merged.filter((span) => !isMasked(span));
}

function maskSpelled(text: string, spelled: readonly string[]): string {
  let masked = text;
  for (let pass = 0; pass < PASSES; pass++) {
    const spans = spansOf(masked, spelled);
    if (spans.length === 0) break;
    const kept = spans.map(([start], index) => masked.slice(spans[index - 1]?.[1] ?? 0, start));
    masked = [...kept, masked.slice(spans.at(-1)?.[1])].join(MASK);
  }
  return masked;
}

/** Where the secrets in a text are, in order, for a caller that covers them by other means. */
export function secretSpans(text: string, known: Iterable<string> = []): Span[] {
  return spansOf(text, spellings(known));
}

/** Replaces secrets in a text: token shapes, and any of the `known` values. Masking twice changes nothing more. */
export function maskText(text: string, known: Iterable<string> = []): string {
  return maskSpelled(text, spellings(known));
}

/** Masks every string in a JSON value, keys included, and the whole of any string that lies under a key such as `password`. */
export function maskValue<T>(value: T, known: Iterable<string> = []): T {
  const spelled = spellings(known);
  const mask = (item: unknown, isSecret: boolean): unknown => {
    if (typeof item === 'string') return isSecret && item ? MASK : maskSpelled(item, spelled);
    if (Array.isArray(item)) return item.map((inner) => mask(inner, isSecret));
    if (item === null || typeof item !== 'object') return item;
    return Object.fromEntries(
      Object.entries(item).map(([key, inner]) => [
        maskSpelled(key, spelled),
        mask(inner, isSecret || isSecretKey(key)),
      ]),
    );
  };
  return mask(value, false) as T;
}
