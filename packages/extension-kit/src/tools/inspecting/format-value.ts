import { isSecretKey, MASK, maskText } from '@genkan/core';
import type { Encoded } from './encode-value.js';

/** Masks one string. `name` is the key that it stands under, if any. */
export type Mask = (text: string, name?: string) => string;

/** Masks by shape, by known value, and by the name that a string stands under. */
export function maskWith(secrets: readonly string[]): Mask {
  return (text, name = '') => (text && isSecretKey(name) ? MASK : maskText(text, secrets));
}

/**
 * Writes an encoded value on one line. What was JSON comes out as JSON. Strings are masked before they are quoted, as an
 * escaped secret would not be recognised.
 */
export function formatValue(value: Encoded, mask: Mask, name?: string): string {
  if (typeof value === 'string') return JSON.stringify(mask(value, name));
  if (typeof value === 'number') {
    const masked = mask(String(value), name);
    return masked === String(value) ? masked : JSON.stringify(masked);
  }
  if (!Array.isArray(value)) return JSON.stringify(value);
  switch (value[0]) {
    case 'array':
      return `[${value[1].map((item) => formatValue(item, mask, name)).join(',')}]`;
    case 'object': {
      // All that lies under a secret's name is that secret, as in `{ token: { value } }`.
      const outer = name !== undefined && isSecretKey(name) ? name : undefined;
      const members = value[1].map(
        ([key, item]) => `${JSON.stringify(mask(key))}:${formatValue(item, mask, outer ?? key)}`,
      );
      return `{${members.join(',')}}`;
    }
    default: {
      // The encoder ran in the page's own world, so even a literal is the page's text.
      const text = JSON.stringify(mask(value[1], value[1] === 'undefined' ? undefined : name)).slice(1, -1);
      return value[0] === 'literal' ? text : `[${text}]`;
    }
  }
}
