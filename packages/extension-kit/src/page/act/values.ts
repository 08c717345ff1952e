import { invalidValue } from './refusals.js';

const EXAMPLES: Record<string, string> = {
  date: '2025-03-31',
  time: '14:30',
  'datetime-local': '2025-03-31T14:30',
  month: '2025-03',
  week: '2025-W14',
  color: '#ff8800',
  number: '1234.5',
  range: '50',
};

const MONTHS = ['jan', 'feb', 'mar', 'apr', 'may', 'jun', 'jul', 'aug', 'sep', 'oct', 'nov', 'dec'];

const pad = (number: number | string): string => String(number).padStart(2, '0');

/** Spells a date as ISO 8601. `3/4/2025` stays as it is, because it means different days to different people. */
function isoDate(text: string): string {
  const month = (name: string): string => pad(MONTHS.indexOf(name.slice(0, 3).toLowerCase()) + 1);
  return text
    .replace(/^(\d{4})[-/.](\d\d?)[-/.](\d\d?)(?!\d)/, (_, y, m, d) => `${y}-${pad(m)}-${pad(d)}`)
    .replace(/^([a-z]{3,9})\.? (\d\d?)(?:st|nd|rd|th)?,? (\d{4})/i, (_, m, d, y) => `${y}-${month(m)}-${pad(d)}`)
    .replace(/^(\d\d?)(?:st|nd|rd|th)? ([a-z]{3,9}),? (\d{4})/i, (_, d, m, y) => `${y}-${month(m)}-${pad(d)}`)
    .replace(/^([a-z]{3,9}) (\d{4})$/i, (_, m, y) => `${y}-${month(m)}`);
}

function isoTime(text: string): string {
  return text
    .replace(
      /\b(1[0-2]|0?[1-9])(:\d\d(?::\d\d)?)? ?([ap])\.?m\.?$/i,
      (_, hour, rest = ':00', half) => `${pad((hour % 12) + (/p/i.test(half) ? 12 : 0))}${rest}`,
    )
    .replace(/(?<=^|[ T])\d(?=:)/, pad);
}

/** Rewrites a value as people write it into the form that an input of this type stores. */
export function spellFor(type: string, value: string): string {
  if (!Object.hasOwn(EXAMPLES, type) || value.length > 100) return value;
  // An input method for Chinese or Japanese types full-width digits and signs.
  const text = value
    .replace(/[\uff01-\uff5e]/g, (wide) => wide.normalize('NFKC'))
    .replace('\u2212', '-')
    .trim();
  if (type === 'color') return text.toLowerCase().replace(/^#?([\da-f])([\da-f])([\da-f])$/, '#$1$1$2$2$3$3');
  if (type === 'number' || type === 'range') {
    return text.replace(/^\+/, '').replace(/^-?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?$/, (n) => n.replaceAll(',', ''));
  }
  return isoTime(isoDate(text));
}

/**
 * The value that a field would hold, tried on a detached twin so that a bad one never wipes the real field.
 * @throws `INVALID_ARGUMENT` if it cannot hold it. The value is not repeated, as it may be a secret.
 */
export function valueFor(field: HTMLInputElement | HTMLTextAreaElement, value: string): string {
  const isTextarea = field instanceof HTMLTextAreaElement;
  const example = EXAMPLES[field.type];
  if (!example) {
    const text = isTextarea ? value.replace(/\r\n?/g, '\n') : value.replace(/\r?\n$/, '').replace(/\r\n|[\r\n]/g, ' ');
    if (field.maxLength >= 0 && text.length > field.maxLength) {
      throw invalidValue(`The field takes at most ${field.maxLength} characters.`, 'Give a shorter value.');
    }
    return field.type === 'email' || field.type === 'url' ? text.trim() : text;
  }
  const twin = document.createElement('input');
  const { type, min, max, step } = field as HTMLInputElement;
  const spelled = spellFor(type, value);
  Object.assign(twin, { type, min, max, step, value: spelled });
  if (type === 'range' && (!spelled || Number(spelled) !== twin.valueAsNumber)) {
    const allowed = `${min || 0} to ${max || 100} in steps of ${step || 1}`;
    throw invalidValue('The slider cannot take that value.', `Give a number from ${allowed}.`);
  }
  // A colour that cannot be read becomes black.
  const isLost = type === 'color' ? twin.value === '#000000' && !/^(?:#0{6}|black)$/.test(spelled) : !twin.value;
  if (isLost && (spelled || type === 'color')) {
    throw invalidValue(`A ${type} field cannot take that value.`, `Write it like ${example}.`);
  }
  return twin.value;
}

/** Reads the value for a checkbox or a radio button. */
export function parseChecked(value: string): boolean {
  if (/^(?:true|on|yes|1|checked)$/i.test(value.trim())) return true;
  if (/^(?:false|off|no|0|unchecked|)$/i.test(value.trim())) return false;
  throw invalidValue('A checkbox or radio button is either on or off.', 'Give true or false, or use page_click.');
}
