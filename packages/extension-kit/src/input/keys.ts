import { GenkanError, LIMITS } from '@genkan/core';
import { modifierKey } from './modifiers.js';

export type Modifier = 'Alt' | 'Control' | 'Meta' | 'Shift';

/** One key of a US keyboard. */
export interface Key {
  key: string;
  code: string;
  keyCode: number;
}

/** A key, pressed while some modifiers are held. */
export interface Chord extends Key {
  modifiers: Modifier[];
  /** What it types, if anything. */
  text: string;
}

/** Each named key's legacy code, and its other spellings. */
const NAMED: Record<string, [keyCode: number, ...aliases: string[]]> = {
  Backspace: [8],
  Tab: [9],
  Enter: [13, 'return', 'numpadenter'],
  Pause: [19],
  CapsLock: [20],
  Escape: [27, 'esc'],
  PageUp: [33, 'pgup'],
  PageDown: [34, 'pgdn', 'pgdown'],
  End: [35],
  Home: [36],
  ArrowLeft: [37, 'left'],
  ArrowUp: [38, 'up'],
  ArrowRight: [39, 'right'],
  ArrowDown: [40, 'down'],
  Insert: [45, 'ins'],
  Delete: [46, 'del'],
  ContextMenu: [93, 'menu'],
  ...Object.fromEntries(Array.from({ length: 12 }, (_, index) => [`F${index + 1}`, [112 + index]])),
};

/** The keys that type: code, legacy code, and the character without and with Shift. */
const PRINTING: [code: string, keyCode: number, plain: string, shifted: string][] = [
  ...[...'ABCDEFGHIJKLMNOPQRSTUVWXYZ'].map((letter): [string, number, string, string] => [
    `Key${letter}`,
    letter.charCodeAt(0),
    letter.toLowerCase(),
    letter,
  ]),
  ...[...')!@#$%^&*('].map((sign, digit): [string, number, string, string] => [
    `Digit${digit}`,
    48 + digit,
    `${digit}`,
    sign,
  ]),
  ['Space', 32, ' ', ' '],
  ['Semicolon', 186, ';', ':'],
  ['Equal', 187, '=', '+'],
  ['Comma', 188, ',', '<'],
  ['Minus', 189, '-', '_'],
  ['Period', 190, '.', '>'],
  ['Slash', 191, '/', '?'],
  ['Backquote', 192, '`', '~'],
  ['BracketLeft', 219, '[', '{'],
  ['Backslash', 220, '\\', '|'],
  ['BracketRight', 221, ']', '}'],
  ['Quote', 222, "'", '"'],
];

const invalid = (message: string): GenkanError =>
  new GenkanError(
    'INVALID_ARGUMENT',
    message,
    'Use key names such as Enter, ArrowDown or Control+A, with spaces between several. To type text, use page_fill.',
  );

function modifierNamed(name: string, isMac: boolean): Modifier | undefined {
  if (/^(?:control|ctrl)$/i.test(name)) return 'Control';
  if (/^(?:alt|option|opt)$/i.test(name)) return 'Alt';
  if (/^shift$/i.test(name)) return 'Shift';
  if (/^(?:meta|super|win)$/i.test(name)) return 'Meta';
  // Whoever writes cmd+a means the platform's shortcut key, and cannot know which platform this is.
  if (/^(?:cmd|command|mod|controlormeta)$/i.test(name)) return isMac ? 'Meta' : 'Control';
  return undefined;
}

/** Reads modifier names in any letter case. */
export function parseModifiers(names: readonly string[], isMac: boolean): Modifier[] {
  const modifiers = names.map((name) => {
    const modifier = modifierNamed(name.trim(), isMac);
    if (!modifier) throw invalid(`${JSON.stringify(name.slice(0, 40))} is not Control, Shift, Alt or Meta.`);
    return modifier;
  });
  return [...new Set(modifiers)];
}

function parseChord(spelling: string, isMac: boolean): Chord {
  const held = spelling.split(/(?<=[^+-])[+-](?=.)/u);
  const name = held.pop() ?? '';
  const lower = name.toLowerCase();
  const lone = modifierNamed(name, isMac);
  const named = Object.entries(NAMED).find(
    ([key, [, ...aliases]]) => key.toLowerCase() === lower || aliases.includes(lower),
  );
  const character = lower === 'plus' ? '+' : lower === 'spacebar' ? ' ' : name;
  const printing = PRINTING.find(
    ([code, , plain, shifted]) => code.toLowerCase() === lower || plain === character || shifted === character,
  );
  if (!lone && !named && !printing && !/^\P{C}$/u.test(name)) {
    throw invalid(`${JSON.stringify(name.slice(0, 40))} is not a key.`);
  }

  const modifiers = parseModifiers(held, isMac);
  const isShortcut = modifiers.some((modifier) => modifier !== 'Shift');
  if (lone) return { ...modifierKey(lone), modifiers, text: '' };
  if (named) {
    const [key, [keyCode]] = named;
    return { key, code: key, keyCode, modifiers, text: key === 'Enter' && !isShortcut ? '\r' : '' };
  }
  if (!printing) return { key: name, code: '', keyCode: 0, modifiers, text: isShortcut ? '' : name };

  const [code, keyCode, plain, shifted] = printing;
  // Control+A is how people write a shortcut; it does not mean Shift. A lone A does.
  const impliesShift = character === shifted && shifted !== plain && !(isShortcut && code.startsWith('Key'));
  if (impliesShift && !modifiers.includes('Shift')) modifiers.push('Shift');
  const key = modifiers.includes('Shift') ? shifted : plain;
  return { key, code, keyCode, modifiers, text: isShortcut ? '' : key };
}

/**
 * Reads `Enter`, `ctrl+a`, or several of them with spaces between.
 * @throws `INVALID_ARGUMENT` for anything that names no key.
 */
export function parseKeys(keys: string, isMac: boolean): Chord[] {
  if (keys.length > LIMITS.keyChords * 40) throw invalid('That is too many keys.');
  const literal = { ' ': 'Space', '\n': 'Enter', '\t': 'Tab' } as const;
  const spelled = Object.hasOwn(literal, keys) ? literal[keys as keyof typeof literal] : keys;
  const spellings = spelled
    .trim()
    .replace(/\b(page|arrow)[ _-](?=up|down|left|right)/gi, '$1')
    .replace(/\b([a-z]+) *\+ *(?=\S)/gi, (all, name) => (modifierNamed(name, isMac) ? `${name}+` : all))
    .split(/\s+/);
  if (spellings.length > LIMITS.keyChords) throw invalid(`A call presses at most ${LIMITS.keyChords} keys.`);
  return spellings.map((spelling) => parseChord(spelling, isMac));
}
