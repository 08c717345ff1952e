import { browserTool, isSecretKey, MASK } from '@genkan/core';
import { implement } from '../../gate/tool.js';
import { encodeValue, extentOf } from './encode-value.js';
import { formatValue, type Mask, maskWith } from './format-value.js';
import { lastLines } from './lines.js';
import { parseExactly } from './parse-exactly.js';

type Area = 'local' | 'session';

function readStorage({ areas, key }: { areas: Area[]; key?: string }): [Area, string, string][] {
  return areas.flatMap((area) => {
    const storage = area === 'local' ? localStorage : sessionStorage;
    const names =
      key === undefined ? Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '') : [key];
    return names.sort().flatMap((name): [Area, string, string][] => {
      const value = storage.getItem(name);
      return value === null ? [] : [[area, name, value]];
    });
  });
}

/** In a page's text, a long run of letters and digits is an order number or a hash. In storage it is as likely a session. */
function maskOpaque(text: string): string {
  return text.replace(/[\w+/=-]{20,}/g, (run) => (/\d/.test(run) && /[a-z]/i.test(run) ? MASK : run));
}

/** Apps store JSON, and the keys inside it say as much about what is secret as the outer one does. */
function storedText(name: string, value: string, mask: Mask): string {
  if (isSecretKey(name)) return JSON.stringify(MASK);
  try {
    if (/^[[{]/.test(value)) return formatValue(encodeValue(parseExactly(value), extentOf()), mask);
  } catch {
    // It only began like JSON.
  }
  return formatValue(value, mask);
}

export const storageGet = implement(browserTool('storage_get'), async ({ kit, input, page }) => {
  const areas: Area[] = input.type ? [input.type] : ['local', 'session'];
  const entries = await page.run(readStorage, { areas, key: input.key });
  const mask = maskWith(kit.secrets());
  const lines = entries
    // Asking for a key that is itself a secret must not confirm a guess.
    .filter(([, name]) => input.key === undefined || mask(name) === name)
    .map(
      ([area, name, value]) =>
        `${area} ${formatValue(name, mask)}=${storedText(name, value, (text, key) => maskOpaque(mask(text, key)))}`,
    );
  return { text: lastLines(lines, { limit: lines.length }, 'key') || 'Nothing is stored.' };
});
