/** Characters that draw nothing. They could hide a message, or hide an imitation of Genkan's own words. */
const BLANK = /(?!\s)[\p{Cc}\xad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\u{e0000}-\u{e007f}]/gu;
const UNUSUAL = /[^ -~]/;

/** A page's text without the characters that a person would not see. */
export const visible = (text: string): string => (UNUSUAL.test(text) ? text.replace(BLANK, '') : text);

/** A page's text as a JSON string on one line, so that it cannot pass for one of Genkan's own lines. */
export const quote = (text: string): string =>
  JSON.stringify(UNUSUAL.test(text) ? text.replace(/[\u2028\u2029]/g, '\n').replace(BLANK, '') : text);
