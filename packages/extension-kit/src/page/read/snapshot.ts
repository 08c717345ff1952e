import { LIMITS } from '@genkan/core';
import { squeeze } from '../dom.js';
import { contains, matches } from '../members.js';
import { CONTROL_ROLES, NAMED_BY_CONTENT, roleOf } from '../roles.js';
import { quote } from '../visible.js';
import { declaredState, nativeState, valueState } from './controls.js';
import type { Names } from './names.js';
import { LEAST_OPACITY, type Sight } from './sight.js';
import { edges, Spans } from './spans.js';
import { headingLevel, isCell, isOneLineRow, ListNumbers, roleIn } from './structure.js';
import { FIELDS, invitesClick, isSmall, isStillUsable, mayHoldControls } from './usable.js';
import { isInline, Walk } from './walk.js';
import { REF } from './writer.js';

export interface SnapshotOptions {
  controlsOnly?: boolean | undefined;
  /** The element that was asked for. If it is a select, all its options are listed. */
  target?: Element | undefined;
  /** Roles and names from Chrome's accessibility tree, which replace the engine's own. */
  precise?: ReadonlyMap<Element, { role: string; name: string }> | undefined;
}

const LANDMARKS = new Map([
  ['banner', 'header'],
  ['contentinfo', 'footer'],
  ['navigation', 'nav'],
  ['complementary', 'aside'],
  ['alertdialog', 'dialog'],
  ...['main', 'search', 'dialog', 'alert', 'menu', 'form', 'region', 'radiogroup'].map((role) => [role, role] as const),
]);
const ONLY_IF_NAMED = new Set(['form', 'region', 'radiogroup']);

function scrollState({ scrollTop, scrollLeft, scrollHeight, scrollWidth, clientHeight, clientWidth }: Element): string {
  const isVertical = scrollHeight > clientHeight + 4;
  const part = isVertical ? scrollTop / (scrollHeight - clientHeight) : scrollLeft / (scrollWidth - clientWidth);
  return `${isVertical ? '' : 'sideways '}at ${Math.round(Math.abs(part) * 100)}%`;
}

/** Writes a page as text with its controls: `role "name" @ref state`. */
export class Snapshot extends Walk {
  readonly #names: Names;
  readonly #options: SnapshotOptions;
  readonly #numbers = new ListNumbers();
  readonly #spans = new Spans();
  /** In a row, how many cells have yet to get their edge. The last of a row gets none. */
  #cells: number | undefined;
  #inControl = false;

  constructor(names: Names, options: SnapshotOptions = {}) {
    super();
    this.#names = names;
    this.#options = options;
    if (options.controlsOnly) this.captured = '';
  }

  protected override break(): void {
    super.break();
    if (this.#options.controlsOnly && !this.#inControl) this.out.break();
  }

  protected element(sight: Sight): void {
    const { element, display } = sight;
    const precise = this.#options.precise?.get(element);
    const role = precise?.role ?? roleIn(sight);
    if (this.#cells !== undefined && isCell(role) && !this.#inControl) {
      const { before, after } = this.#spans.around(sight);
      if (this.#cells + before > 0) this.out.word(edges(this.#cells + before));
      this.#cells = 1 + after;
      this.#content(sight, role);
      return;
    }
    const isBlock = !isInline(display) && !(display === 'table-cell' && this.out.joined > 0);
    const isControl = precise !== undefined || CONTROL_ROLES.has(role);
    if (isBlock) this.break();
    if (isBlock && isControl) this.out.break();
    if (isControl) this.#control(sight, role, precise?.name);
    else if (this.#inControl) this.children(sight);
    else this.#structure(sight, role);
    if (isBlock) this.break();
  }

  #structure(sight: Sight, role: string): void {
    const landmark = role && LANDMARKS.get(role);
    if (landmark && this.out.joined === 0) this.#landmark(sight, landmark);
    else if (role === 'heading') this.#heading(sight);
    else if (role === 'row' && this.#cells === undefined && isOneLineRow(sight.element)) this.#row(sight);
    else if (sight.tag === 'label') this.#label(sight);
    else if (role === 'progressbar' || role === 'meter') this.#gauge(sight, role);
    else {
      const isItem = sight.tag === 'li' && this.out.joined === 0;
      if (isItem) this.out.prefix = this.#numbers.markerOf(sight);
      this.#content(sight, role);
      if (isItem) this.out.endPrefix();
    }
  }

  /** The inside of an element that is no control by its role, but may scroll or be clicked. */
  #content(sight: Sight, role: string): void {
    const { element } = sight;
    if (sight.scrolls && sight.opacity > LEAST_OPACITY) {
      this.out.word(`scrollable ${quote(this.#names.given(element))} ${REF} ${scrollState(element)}`, element);
      this.out.break();
    }
    if (invitesClick(sight) && this.isSeen(sight)) {
      this.#clickable(sight);
      return;
    }
    if (role === 'img' && this.captured === undefined) {
      const name = this.#names.given(element);
      if (name && this.isSeen(sight)) this.out.word(`img ${quote(name)}`);
    }
    if (sight.tag === 'img') this.#imageMap(element as HTMLImageElement);
    this.children(sight);
  }

  #clickable(sight: Sight): void {
    const { element, tag } = sight;
    const given = this.#names.given(element);
    if (!isSmall(element)) {
      this.out.word(`clickable ${quote(given)} ${REF}${declaredState(element, tag)}`, element);
      this.children(sight);
      return;
    }
    const before = this.out.elements.length;
    const shown = squeeze(this.#inside(sight));
    // The padding around one control is not a second one.
    if (!shown && !given && this.out.elements.length === before + 1) return;
    const name = shown || given || this.#names.content(element) || this.#names.fallback(element);
    this.out.word(`clickable ${quote(name)} ${REF}${declaredState(element, tag)}`, element);
  }

  #control(sight: Sight, role: string, preciseName: string | undefined): void {
    const { element, tag } = sight;
    const isField = FIELDS.has(tag);
    const isSeen = this.isSeen(sight);
    if (!isSeen && !isStillUsable(sight, role)) {
      this.children(sight);
      return;
    }
    const names = this.#names;
    const given = preciseName ?? names.given(element);
    const content = !given && NAMED_BY_CONTENT.has(role) ? names.content(element, sight.style) : '';
    const name = given || content || names.fallback(element);
    const listed = element === this.#options.target ? Number.POSITIVE_INFINITY : LIMITS.listedOptions;
    // What is typed in a field that nobody sees is text that nobody sees.
    const native = isSeen || role !== 'textbox' ? nativeState(element, tag, names, listed) : '';
    const head = `${role} ${quote(name)} ${REF}${native}`;
    const state = declaredState(element, tag);
    if (isField || role === 'listbox' || content) {
      this.out.word(head + state, element);
      if (role === 'listbox') this.#content(sight, '');
      else if (!isField && mayHoldControls(sight)) this.#inside(sight);
      return;
    }
    const shown = this.#inside(sight);
    if (NAMED_BY_CONTENT.has(role)) {
      const text = squeeze(shown);
      const isRepeat = name.toLowerCase().replaceAll(' ', '').includes(text.toLowerCase().replaceAll(' ', ''));
      this.out.word(head + state + (isRepeat ? '' : ` shows ${quote(text)}`), element);
    } else {
      const value = element.hasAttribute('aria-valuenow') ? '' : shown.replace(/\n+/g, '\n').trim();
      this.out.word(head + valueState(value) + state, element);
    }
  }

  /** The visible text in a control. Only real controls inside it are written. */
  #inside(sight: Sight): string {
    const outer = this.#inControl;
    this.#inControl = true;
    const text = this.capture(sight);
    this.#inControl = outer;
    return text;
  }

  /** A label's text is its field's name, so it is not written twice. */
  #label(sight: Sight): void {
    const field = (sight.element as HTMLLabelElement).control;
    if (!field?.checkVisibility({ visibilityProperty: true })) this.#standIn(sight, field);
    else if (field.hasAttribute('aria-label') || field.hasAttribute('aria-labelledby')) this.children(sight);
    else if (this.#options.target && !contains(this.#options.target, field)) this.children(sight);
    else this.#inside(sight);
  }

  /** A label is all that is left to click of a checkbox or radio button that is not rendered. */
  #standIn(sight: Sight, field: Element | null): void {
    if (!field?.matches('input:is([type=checkbox], [type=radio])') || !this.isSeen(sight)) {
      this.#content(sight, '');
      return;
    }
    const name = squeeze(this.#inside(sight)) || this.#names.given(field);
    const state = nativeState(field, 'input', this.#names) + declaredState(field, 'input');
    this.out.word(`${roleOf(field)} ${quote(name)} ${REF}${state}`, sight.element);
  }

  #heading(sight: Sight): void {
    const { out, captured } = this;
    if (out.joined > 0) {
      this.#content(sight, '');
      return;
    }
    out.break();
    out.prefix = `${'#'.repeat(headingLevel(sight.element))} `;
    // Headings say where a control is, so a snapshot of controls keeps them.
    if (this.#options.controlsOnly) this.captured = undefined;
    out.joined++;
    this.#content(sight, '');
    out.joined--;
    out.endPrefix();
    this.captured = captured;
  }

  #row(sight: Sight): void {
    const { out } = this;
    out.joined++;
    out.inRow = true;
    this.#cells = this.#options.controlsOnly ? undefined : 0;
    this.#content(sight, '');
    this.#cells = undefined;
    out.joined--;
    out.break();
    out.inRow = false;
  }

  #landmark(sight: Sight, landmark: string): void {
    const { element, style } = sight;
    const name = this.#names.given(element);
    if (!name && ONLY_IF_NAMED.has(landmark)) {
      this.#content(sight, '');
      return;
    }
    const isModal = landmark === 'dialog' && (matches(element, ':modal') || element.ariaModal === 'true');
    this.out.line(`[${isModal ? 'modal ' : ''}${landmark}${name ? ` ${quote(name)}` : ''}]`);
    const opened = this.out.length;
    this.#content(sight, '');
    this.out.break();
    if (this.out.length === opened) {
      this.out.retract();
      return;
    }
    this.out.line(`[/${landmark}]`);
    if (isModal || (landmark === 'dialog' && style.position === 'fixed')) {
      this.out.hoist(opened - 1, isModal ? '[behind the dialog]' : '');
    }
  }

  #gauge(sight: Sight, role: string): void {
    const { element } = sight;
    const value = element.ariaValueText ?? element.ariaValueNow ?? element.getAttribute('value');
    if (this.isSeen(sight)) this.out.word(`${role} ${quote(this.#names.given(element))}${valueState(value)}`);
    this.children(sight);
  }

  #imageMap({ useMap }: HTMLImageElement): void {
    if (!useMap) return;
    for (const area of document.querySelectorAll(`map[name="${CSS.escape(useMap.slice(1))}"] area[href]`)) {
      this.out.word(`link ${quote(this.#names.of(area, 'link'))} ${REF}`, area);
    }
  }
}
