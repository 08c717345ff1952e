import { childrenOf, shadowRootOf, squeeze, styleOf } from '../dom.js';
import { Labels, referenced } from '../labels.js';
import { matches, tagOf } from '../members.js';
import { NAMED_BY_CONTENT } from '../roles.js';
import type { Secrets } from '../secrets.js';
import { GeneratedText } from './generated.js';

const LABELABLE = new Set(['input', 'select', 'textarea', 'button', 'meter', 'progress', 'output']);
const CAPTION_OF = new Map([
  ['fieldset', 'legend'],
  ['table', 'caption'],
  ['svg', 'title'],
]);
const BUTTON_DEFAULTS = new Map([
  ['submit', 'Submit'],
  ['image', 'Submit'],
  ['reset', 'Reset'],
  ['button', ''],
]);
const NO_TEXT = new Set(['script', 'style', 'noscript', 'template', 'desc', 'iframe']);
/** Without any of these attributes, such an element adds only its content to a name. */
const BARE_TAGS = new Set(['span', 'div', 'code', 'em', 'strong', 'b', 'i']);
const NAMING = '[role],[aria-hidden],[aria-label],[aria-labelledby]';
/** A submenu or subtree is no part of the name of the item that opens it. */
const CONTAINER = /^(?:group|menu|tree|listbox|dialog)$/;

/** Where a computation stands. */
interface Search {
  /** The element being named, which adds nothing to its own label. */
  named: Element;
  /** Inside an `aria-labelledby` target, where that attribute is not followed again. */
  referenced: boolean;
  /** That target is hidden, so its hidden content counts. */
  withHidden: boolean;
}

/** Text in the case that CSS shows it in, as Chrome names it. */
function cased(text: string, { textTransform }: CSSStyleDeclaration): string {
  if (textTransform === 'uppercase') return text.toUpperCase();
  if (textTransform === 'lowercase') return text.toLowerCase();
  return textTransform === 'capitalize'
    ? text.replace(/(?<![\p{L}\d'’])\p{Ll}/gu, (first) => first.toUpperCase())
    : text;
}

/** Computes accessible names by the W3C's rules. One serves a single call, as it remembers the page's labels. */
export class Names {
  readonly labels = new Labels();
  readonly secrets: Secrets;
  readonly #generated = new GeneratedText();

  constructor(secrets: Secrets) {
    this.secrets = secrets;
  }

  isSecret(element: Element): boolean {
    return this.secrets.isSecret(element, this.labels);
  }

  of(element: Element, role: string): string {
    return this.given(element) || (NAMED_BY_CONTENT.has(role) && this.content(element)) || this.fallback(element);
  }

  /** The name that the author gave, by an attribute or a label. */
  given(element: Element): string {
    return squeeze(this.#given(element, { named: element, referenced: false, withHidden: false }));
  }

  content(element: Element, style?: CSSStyleDeclaration): string {
    return squeeze(this.#content(element, { named: element, referenced: false, withHidden: false }, style));
  }

  fallback(element: Element): string {
    const hint =
      element.getAttribute('title') || element.getAttribute('placeholder') || element.getAttribute('aria-placeholder');
    return hint ? squeeze(hint) : '';
  }

  #given(element: Element, search: Search): string {
    if (!search.referenced && element.hasAttribute('aria-labelledby')) {
      const name = referenced(element, 'aria-labelledby')
        .map((label) => {
          const withHidden = !label.checkVisibility({ visibilityProperty: true }) || label.ariaHidden === 'true';
          return this.#part(label, { named: search.named, referenced: true, withHidden });
        })
        .join(' ');
      if (name.trim()) return name;
    }
    return element.getAttribute('aria-label')?.trim() || this.#native(element, search);
  }

  #native(element: Element, search: Search): string {
    const tag = tagOf(element);
    if (tag === 'img' || tag === 'area') return element.getAttribute('alt') ?? '';
    if (element === search.named && (LABELABLE.has(tag) || tag.includes('-'))) {
      const labels = this.labels.of(element);
      const name = labels.length > 0 ? labels.map((label) => this.#part(label, search)).join(' ') : '';
      if (name.trim()) return name;
    }
    if (tag === 'input') {
      const input = element as HTMLInputElement;
      const standard = BUTTON_DEFAULTS.get(input.type);
      return standard === undefined ? '' : (input.type === 'image' && input.alt) || input.value || standard;
    }
    const captionTag = CAPTION_OF.get(tag);
    const caption = captionTag && element.querySelector(`:scope > ${captionTag}`);
    return caption ? this.#content(caption, search) : '';
  }

  #content(element: Element, search: Search, style = styleOf(element)): string {
    const tag = tagOf(element);
    const isPlain = !element.firstElementChild && tag !== 'slot' && !shadowRootOf(element, tag);
    if (isPlain) return this.#generated.around(element, cased(element.textContent, style));
    let text = '';
    for (const child of childrenOf(element)) {
      if (child instanceof Text) text += cased(child.data, style);
      else if (child instanceof Element && child !== search.named) text += this.#part(child, search);
    }
    return this.#generated.around(element, text);
  }

  /** What an element adds to the name of another. */
  #part(element: Element, search: Search): string {
    const tag = tagOf(element);
    if (tag === 'br') return ' ';
    if (NO_TEXT.has(tag)) return '';
    const isBare = BARE_TAGS.has(tag) && !matches(element, NAMING);
    if (!isBare && !search.referenced && CONTAINER.test(element.role ?? '')) return '';
    const style = styleOf(element);
    const { display, visibility } = style;
    const isHidden = display === 'none' || visibility !== 'visible' || (!isBare && element.ariaHidden === 'true');
    if (isHidden && !search.withHidden) return '';
    const given = !isBare && ((element === search.named ? '' : this.#value(element)) || this.#given(element, search));
    if (given) return ` ${given} `;
    const isField = tag === 'select' || tag === 'textarea';
    const text = (isField ? '' : this.#content(element, search, style)) || element.getAttribute('title') || '';
    return display === 'inline' || display === 'contents' ? text : ` ${text} `;
  }

  /** A field inside a label stands for its value. */
  #value(element: Element): string {
    if (element instanceof HTMLSelectElement) return element.selectedOptions[0]?.label ?? '';
    if (element instanceof HTMLTextAreaElement) return element.value;
    if (!(element instanceof HTMLInputElement) || !/^(?:text|search|number|range|email|tel|url)$/.test(element.type)) {
      return '';
    }
    return this.isSecret(element) ? '' : element.value;
  }
}
