import type { Span } from './span.js';

/** Digits as cards print them, or in one run, and not a part of a longer number or identifier. */
const CANDIDATE =
  /[2-6]\d{3}(?<!(?:[\w#]|\w[.-]).{4})(?:\d{11,12}|([ \u00a0-])(?:\d{4}\1\d{4}\1\d{4}|\d{6}\1\d{4,5}))(?!\w|[.-]\w)/g;

/** The first digits and length of each large network's numbers. */
const NETWORK = /^(?:(?:4\d|5[1-5]|2[2-7]|35|6[0245])\d{14}|3[47]\d{13}|3[068]\d{12})$/;

/** One number in ten passes the check digit, so what the text calls a number counts too. */
const CALLED_OTHERWISE =
  /\b(?:order|invoice|tracking|ticket|reference|ref|serial|imei|id)(?: ?(?:number|no|id))?[ .:=#"]*$/i;

function hasCheckDigit(digits: string): boolean {
  let sum = 0;
  for (const [place, digit] of [...digits].reverse().entries()) {
    const value = Number(digit) * (place % 2 === 0 ? 1 : 2);
    sum += value > 9 ? value - 9 : value;
  }
  return sum % 10 === 0;
}

/** The payment card numbers in a text. */
export function* cardSpans(text: string): Generator<Span> {
  const candidates = new RegExp(CANDIDATE);
  for (let match = candidates.exec(text); match; match = candidates.exec(text)) {
    const { index, 0: number } = match;
    const digits = number.replace(/\D/g, '');
    const isCard =
      NETWORK.test(digits) &&
      hasCheckDigit(digits) &&
      !CALLED_OTHERWISE.test(text.slice(Math.max(0, index - 24), index));
    if (isCard) yield [index, index + number.length];
    // A year just before a card number makes a candidate that overlaps it.
    else candidates.lastIndex = index + 4;
  }
}
