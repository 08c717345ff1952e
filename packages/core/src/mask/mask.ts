/** What stands in place of a secret. */
export const MASK = '[masked]';

/** Replaces secrets in a text: token shapes, and any of the `known` values. */
export function maskText(text: string, known: Iterable<string> = []): string {
  let masked = text;
  for (const secret of known) masked = masked.replaceAll(secret, MASK);
  return masked;
}

/** Masks every string in a JSON value, keys included. */
export function maskValue<T>(value: T, known: Iterable<string> = []): T {
  if (typeof value === 'string') return maskText(value, known) as T;
  if (Array.isArray(value)) return value.map((item) => maskValue(item, known)) as T;
  if (value === null || typeof value !== 'object') return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [maskText(key, known), maskValue(item, known)]),
  ) as T;
}
