import type { Chord } from './keys.js';

/** A shortcut that the browser itself carries out. The names are those of `execCommand`. */
export type EditCommand = 'selectAll' | 'copy' | 'cut' | 'paste' | 'undo' | 'redo';

/** The command that a chord is on any platform. It errs towards naming one, because paste and copy are gated by it. */
export function editCommand({ code, modifiers }: Chord): EditCommand | undefined {
  const shortcut = modifiers.includes('Control') || modifiers.includes('Meta');
  const shift = modifiers.includes('Shift');
  if (code === 'Insert') return shift ? 'paste' : shortcut ? 'copy' : undefined;
  if (code === 'Delete') return shift && !shortcut ? 'cut' : undefined;
  if (!shortcut) return undefined;
  if (code === 'KeyV') return 'paste';
  if (code === 'KeyC') return 'copy';
  if (code === 'KeyX') return 'cut';
  if (code === 'KeyA') return 'selectAll';
  if (code === 'KeyZ') return shift ? 'redo' : 'undo';
  return code === 'KeyY' ? 'redo' : undefined;
}
