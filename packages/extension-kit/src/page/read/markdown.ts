import { squeeze } from '../dom.js';
import { matches } from '../members.js';
import { roleOf } from '../roles.js';
import { quote } from '../visible.js';
import { nativeState } from './controls.js';
import type { Names } from './names.js';
import type { Sight } from './sight.js';
import { edges, Spans } from './spans.js';
import { headingLevel, isCell, isOneLineRow, ListNumbers, roleIn } from './structure.js';
import { isInline, Walk } from './walk.js';
import { plainText } from './writer.js';

const PARAGRAPHS = new Set(['p', 'blockquote', 'table', 'ul', 'ol', 'dl', 'figure']);
const WRAPS = new Map([
  ['strong', '**'],
  ['b', '**'],
  ['em', '*'],
  ['code', '`'],
]);

/** An address as Markdown can hold it, or only its fragment if it leads to this page. */
function addressOf({ href, protocol, origin, pathname, search, hash }: HTMLAnchorElement): string | undefined {
  if (!/^(?:https?|mailto|tel):$/.test(protocol)) return undefined;
  const isHere = origin === location.origin && pathname === location.pathname && search === location.search;
  const address = isHere && hash ? hash : href;
  return address.replaceAll('(', '%28').replaceAll(')', '%29').replaceAll(' ', '%20').replaceAll('|', '%7C');
}

/** Writes what a person can read on a page as Markdown. */
export class Markdown extends Walk {
  readonly #names: Names;
  readonly #numbers = new ListNumbers();
  readonly #spans = new Spans();
  #listDepth = 0;
  /** The cells written in the row that is open. */
  #cells: number | undefined;
  /** Whether the table that is open has had its header. */
  #hasHeader = false;

  constructor(names: Names) {
    super();
    this.#names = names;
  }

  protected element(sight: Sight): void {
    const { tag, display } = sight;
    const role = roleIn(sight);
    if (this.#cells !== undefined && isCell(role) && this.captured === undefined) {
      const { before, after } = this.#spans.around(sight);
      if (before > 0) this.out.word(edges(before));
      this.children(sight);
      this.out.word(edges(after + 1));
      this.#cells += before + 1 + after;
      return;
    }
    const isBlock = !isInline(display);
    const isParagraph = PARAGRAPHS.has(tag) && this.#listDepth === 0 && this.captured === undefined;
    if (isParagraph) this.out.gap();
    else if (isBlock) this.break();
    if (this.captured !== undefined || this.out.inCode) this.children(sight);
    else this.#write(sight, role);
    if (isParagraph) this.out.gap();
    else if (isBlock) this.break();
  }

  #write(sight: Sight, role: string): void {
    const { element, tag } = sight;
    const isOwnLine = this.out.joined === 0;
    const wrap = WRAPS.get(tag);
    if (role === 'heading' && isOwnLine) this.#heading(sight);
    else if (role === 'row' && isOwnLine && isOneLineRow(element)) this.#row(sight);
    else if (role === 'listitem' && isOwnLine) this.#item(sight);
    else if (tag === 'pre' && isOwnLine) this.#code(sight);
    else if (element instanceof HTMLAnchorElement) this.#link(sight, element);
    else if (tag === 'img') this.#image(sight);
    else if (tag === 'input' || tag === 'textarea' || tag === 'select') this.#field(sight);
    else if (wrap && !element.firstElementChild) this.#wrapped(this.capture(sight), wrap, wrap);
    else {
      if (role === 'table' || role === 'grid') this.#hasHeader = false;
      if (tag === 'blockquote' && isOwnLine) this.out.prefix = '> ';
      if (role === 'button') this.out.text(' ');
      this.children(sight);
      if (role === 'button') this.out.text(' ');
      if (tag === 'blockquote' && isOwnLine) this.out.endPrefix();
    }
  }

  #wrapped(text: string, before: string, after: string): void {
    if (/^\s/.test(text)) this.out.text(' ');
    const inner = plainText(squeeze(text), this.out.inRow);
    if (inner) this.out.mark(before + (before.endsWith('[') ? inner.replace(/[[\]]/g, '\\$&') : inner) + after);
    if (/\s$/.test(text)) this.out.text(' ');
  }

  #link(sight: Sight, link: HTMLAnchorElement): void {
    const address = addressOf(link);
    if (!address) {
      this.children(sight);
      return;
    }
    const shown = this.capture(sight);
    const isPicture = !shown.trim() && !link.textContent.trim() && this.isSeen(sight);
    this.#wrapped(isPicture ? this.#names.of(link, 'link') : shown, '[', `](${address})`);
  }

  #image(sight: Sight): void {
    if (this.isSeen(sight)) this.#wrapped(this.#names.given(sight.element), '![', ']');
  }

  #field(sight: Sight): void {
    const { element, tag } = sight;
    if (!this.isSeen(sight)) return;
    if (element instanceof HTMLSelectElement) {
      this.out.word(quote([...element.selectedOptions].map((option) => option.label).join(', ')));
    } else if (matches(element, '[type=checkbox], [type=radio]')) {
      this.out.word((element as HTMLInputElement).checked ? '[x]' : '[ ]');
    } else if (roleOf(element) === 'button') {
      this.out.text(` ${this.#names.given(element)} `);
    } else {
      const value = nativeState(element, tag, this.#names);
      if (value.startsWith(' =')) this.out.word(value.slice(2));
    }
  }

  #heading(sight: Sight): void {
    const { out } = this;
    out.gap();
    out.prefix = `${'#'.repeat(headingLevel(sight.element))} `;
    out.joined++;
    this.children(sight);
    out.joined--;
    out.endPrefix();
    out.gap();
  }

  #item(sight: Sight): void {
    this.out.prefix = '  '.repeat(Math.min(this.#listDepth, 8)) + (this.#numbers.markerOf(sight) || '- ');
    this.#listDepth++;
    this.children(sight);
    this.#listDepth--;
    this.out.endPrefix();
  }

  #row(sight: Sight): void {
    const { out } = this;
    out.word('|');
    out.joined++;
    out.inRow = true;
    this.#cells = 0;
    this.children(sight);
    out.joined--;
    out.break();
    out.inRow = false;
    if (!this.#hasHeader) out.line(`|${' --- |'.repeat(this.#cells)}`);
    this.#hasHeader = true;
    this.#cells = undefined;
  }

  #code(sight: Sight): void {
    const { out } = this;
    out.gap();
    out.line('```');
    out.inCode = true;
    this.children(sight);
    out.line('```');
    out.inCode = false;
    out.gap();
  }
}
