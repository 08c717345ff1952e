/** Characters that draw nothing or reorder their neighbours. Tabs and line feeds show as themselves. */
const UNSEEN = /(?![\t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}\u2800]/gu;

const spell = (character: string): string =>
  `⟨U+${(character.codePointAt(0) as number).toString(16).toUpperCase().padStart(4, '0')}⟩`;

/** Spells out what would be invisible in text from an agent or a page, so that what is read is what is approved. */
export function reveal(text: string): string {
  return text.replace(UNSEEN, spell);
}

/** As `reveal`, for a name or a summary, where line breaks could push its end out of sight. */
export function revealLine(text: string): string {
  return reveal(text).replaceAll('\n', spell);
}
