import { ERROR_CODES } from '@genkan/core';
import { visible } from '../visible.js';

/** White space that is not already one plain space. Replacing those too would cost a match for every word. */
const UNTIDY = { inProse: /\s{2,}|[^\S ]/g, inLines: /[^\S\t ]/g };
const REF_LIKE = /(?<![\p{L}\d!#$%&*])(?=[@＠﹫]\p{DI}*\p{Nd})/gu;
/** How the lines start that say what an action caused. */
const EVENTS =
  '(?:Navigated to|Now at|Already at) https?:|New tab \\d|Download: "|The tab closed|A dialog (?:\\(|is open)|Chrome (?:dismissed|blocked|refused|holds) |More changed|Something closed or|A request (?:is|got|failed)';
const OWN_LINE = new RegExp(`^[\\s\\p{DI}]*(?:#+ |\\[[\\p{L}/]|(?:${ERROR_CODES.join('|')}):|${EVENTS})`, 'u');
const OWN_LINE_IN_CODE = /^[\s\p{DI}]*(?:\[\/?(?:frame|cut)|```)/u;
const AFTER_CONTROL = /^ ?(?=(="|(?:checked|disabled|selected|pressed|expanded|collapsed)\b))|^(?![ ,;:)]|\.(?!\d))/;
const spaceOrEscape = (_match: string, stateLike: string | undefined): string => (stateLike ? ' \\' : ' ');

/** Stands in a line for a ref that has no number yet. No page text can contain it. */
export const REF = '@\0';

/** Page text that cannot pass for a ref or, in a row, for the edge of a cell. */
export function plainText(text: string, inRow: boolean): string {
  let plain = visible(text);
  if (/[@＠﹫]/.test(plain)) plain = plain.replace(REF_LIKE, '\\');
  return inRow && plain.includes('|') ? plain.replaceAll('|', '\\|') : plain;
}

/** The result of a walk. */
export interface Written {
  /** The elements that need a ref, in order. */
  readonly elements: readonly Element[];
  lines(refOf: (element: Element) => string): string[];
}

/** Builds lines from page text, which it escapes, and Genkan's own words, which page text therefore cannot imitate. */
export class Writer implements Written {
  readonly elements: Element[] = [];
  /** Above zero, a line break is a space: a table row and a heading are one line each. */
  joined = 0;
  inRow = false;
  /** Inside a Markdown code fence. */
  inCode = false;
  /** Goes before the next line that has any content. */
  prefix = '';
  readonly #lines: string[] = [];
  readonly #first: [from: number, to: number][] = [];
  #between = '';
  #line = '';
  /** Whether the line is empty or ends in a space. Asking the line itself would copy it each time. */
  #isSpaced = true;
  /** Page text is gathered before it is escaped, because an imitation can be split over several elements. */
  #run = '';
  #keepsSpaces = false;
  #spaceNext = false;

  get length(): number {
    return this.#lines.length;
  }

  text(text: string): void {
    this.#run += text;
  }

  /** Text whose line breaks and indentation are seen. */
  preformatted(text: string): void {
    for (const [index, line] of text.split('\n').entries()) {
      if (index > 0 && this.inCode && !this.#run && !this.#line) this.#lines.push('');
      else if (index > 0) this.break();
      this.#run += line;
      this.#keepsSpaces = this.joined === 0;
    }
  }

  /** Genkan's own words, set apart by spaces. Each `REF` in them needs its element. */
  word(words: string, element?: Element): void {
    this.#flush();
    this.#add(this.#isSpaced ? words : ` ${words}`);
    this.#spaceNext = true;
    if (element) this.elements.push(element);
  }

  /** Genkan's own marks, with no space added. */
  mark(marks: string): void {
    this.#flush();
    this.#add(marks);
    this.#spaceNext = false;
  }

  break(): void {
    if (this.joined > 0) this.#run += ' ';
    else this.#end();
  }

  /** Ends the line, and drops the prefix if no line took it. */
  endPrefix(): void {
    this.break();
    this.prefix = '';
  }

  /** A whole line of Genkan's own. */
  line(line: string, element?: Element): void {
    this.#end();
    this.#lines.push(line);
    if (element) this.elements.push(element);
  }

  /** An empty line, unless there is one already. */
  gap(): void {
    this.break();
    if (this.joined === 0 && this.#lines.at(-1)) this.#lines.push('');
  }

  /** Takes back the last line. */
  retract(): void {
    this.#lines.pop();
  }

  /** Moves the lines from this index on to the top, above those moved earlier. `between` then heads the rest. */
  hoist(from: number, between: string): void {
    // A dialog inside this one moves with it.
    while ((this.#first[0]?.[0] ?? -1) >= from) this.#first.shift();
    this.#first.unshift([from, this.#lines.length]);
    this.#between ||= between;
  }

  lines(refOf: (element: Element) => string): string[] {
    this.#end();
    let next = 0;
    const number = (): string => refOf(this.elements[next++] as Element);
    const lines = this.#lines.map((line) => line.replaceAll('\0', number));
    if (this.#first.length === 0) return lines;
    const first = this.#first.flatMap(([from, to]) => lines.splice(from, to - from));
    return first.concat(this.#between && lines.length > 0 ? [this.#between] : [], lines);
  }

  #flush(): void {
    let text = this.#run;
    if (!text) return;
    this.#run = '';
    text = plainText(text.replace(this.#keepsSpaces ? UNTIDY.inLines : UNTIDY.inProse, ' '), this.inRow);
    if (!this.#keepsSpaces && this.#isSpaced) text = text.trimStart();
    if (!text) return;
    if (!this.#line && (this.inCode ? OWN_LINE_IN_CODE : OWN_LINE).test(text)) text = `\\${text}`;
    // Nothing that follows a ref may read as more of its digits, or as its state or value.
    if (this.#spaceNext) text = text.replace(AFTER_CONTROL, spaceOrEscape);
    this.#spaceNext = false;
    this.#add(text);
  }

  #add(piece: string): void {
    this.#line += piece;
    this.#isSpaced = piece.endsWith(' ');
  }

  #end(): void {
    this.#flush();
    const line = this.#line.trimEnd();
    this.#line = '';
    this.#isSpaced = true;
    this.#keepsSpaces = false;
    this.#spaceNext = false;
    if (!line) return;
    this.#lines.push(this.prefix + line);
    this.prefix = '';
  }
}
