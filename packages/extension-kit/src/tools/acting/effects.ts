import type { Effect } from '../../gate/tool.js';
import { editCommand } from '../../input/commands.js';
import type { Click } from '../../input/gesture.js';
import type { Chord } from '../../input/keys.js';
import type { SiteLevel } from '../../kit.js';
import type { Finding } from '../../page/act/actions.js';

/** What a click does. `read` means that its link is followed, and that the page sees no click at all. */
export function clickEffect(
  { button, count }: Click,
  { link, editable, focusOnly }: Pick<Finding, 'link' | 'editable' | 'focusOnly'>,
  level: SiteLevel | undefined,
): Effect {
  // On Linux the middle button pastes whatever the person last selected.
  if (button === 'middle' && editable) return 'paste';
  if (link && level !== 'act' && button !== 'right' && count === 1) return 'read';
  return focusOnly && button === 'left' ? 'act' : 'commit';
}

export const pressEffect = (chords: readonly Chord[]): Effect =>
  chords.some((chord) => editCommand(chord) === 'paste') ? 'paste' : 'commit';
