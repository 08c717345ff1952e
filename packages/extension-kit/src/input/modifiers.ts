import type { Key, Modifier } from './keys.js';

const MODIFIER_KEYS: Record<Modifier, Key> = {
  Alt: { key: 'Alt', code: 'AltLeft', keyCode: 18 },
  Control: { key: 'Control', code: 'ControlLeft', keyCode: 17 },
  Meta: { key: 'Meta', code: 'MetaLeft', keyCode: 91 },
  Shift: { key: 'Shift', code: 'ShiftLeft', keyCode: 16 },
};

/** The key that a modifier is. */
export const modifierKey = (modifier: Modifier): Key => MODIFIER_KEYS[modifier];
