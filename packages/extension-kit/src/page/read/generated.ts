import { matches } from '../members.js';

/** After this many elements, reading the style sheets once costs less than asking about each element. */
const ASK_FIRST = 100;
const MOST_RULES = 5000;
const PSEUDO = /::(?:before|after)/g;
const ANY = '*';

/** The text of `::before` or `::after`, or its alternative text. Icon glyphs are no text. */
function textOf(element: Element, pseudo: string): string {
  const style = getComputedStyle(element, pseudo);
  const { content } = style;
  if (!content.includes('"') || style.display === 'none') return '';
  let text = '';
  for (const [token, quoted] of content.matchAll(/\w+\((?:"[^"]*"|[^)"])*\)|"((?:[^"\\]|\\.)*)"|\//g)) {
    text = token === '/' ? '' : text + (quoted ?? '');
  }
  text = text.replace(/\\[\da-f]{1,6} ?|\p{Co}/gu, ' ').replace(/\\(.)/g, '$1');
  return style.display === 'inline' ? text : ` ${text} `;
}

/** A selector for at least the elements of the document that have generated content, or `''` if none has. */
function candidates(): string {
  const selectors = new Set<string>();
  const lists = [...document.styleSheets, ...document.adoptedStyleSheets].map((sheet) => sheet.cssRules);
  let count = 0;
  for (const list of lists) {
    count += list.length;
    if (count > MOST_RULES) return ANY;
    for (const rule of list) {
      const inner = rule instanceof CSSImportRule ? rule.styleSheet?.cssRules : (rule as CSSGroupingRule).cssRules;
      if (inner?.length) lists.push(inner);
      if (!(rule instanceof CSSStyleRule) || rule.selectorText.search(PSEUDO) < 0) continue;
      if (inner?.length) return ANY;
      if (rule.style.content === '' || rule.style.content === '""') continue;
      if (/&|:scope/.test(rule.selectorText)) return ANY;
      selectors.add(rule.selectorText.replace(PSEUDO, ':is(*)'));
    }
  }
  return selectors.size > 0 ? `:is(${[...selectors].join()})` : '';
}

/** Adds the text that CSS generates around an element's content. One serves a single call. */
export class GeneratedText {
  #asked = 0;
  #candidates = ANY;

  around(element: Element, content: string): string {
    if (++this.#asked === ASK_FIRST) this.#narrow();
    const isCandidate =
      this.#candidates === ANY ||
      element.getRootNode() !== document ||
      (this.#candidates !== '' && matches(element, this.#candidates));
    return isCandidate ? textOf(element, '::before') + content + textOf(element, '::after') : content;
  }

  #narrow(): void {
    try {
      this.#candidates = candidates();
    } catch {
      // A style sheet from another origin cannot be read, so any element may have generated text.
    }
  }
}
