import { LIMITS } from '@genkan/core';
import { deepQuery, squeeze } from '../dom.js';
import type { Engine } from '../engine.js';
import { matches } from '../members.js';
import { Names } from '../read/names.js';
import { quote } from '../visible.js';
import { announceValue } from './editing.js';
import { moveFocus } from './focus.js';
import { invalidValue, notActionable } from './refusals.js';
import { findIn, isRendered } from './tree.js';

const LABEL_CHARS = 80;

const quoteLabel = (text: string): string => quote(text.length > LABEL_CHARS ? `${text.slice(0, LABEL_CHARS)}…` : text);

interface Choice<E> {
  element: E;
  label: string;
  value: string | null;
}

/** An exact value wins, then an exact label, then either without regard to case. */
function choose<E>(choices: Choice<E>[], wanted: string): E {
  const fold = (text: string | null): string | undefined =>
    text === null ? undefined : squeeze(text).normalize().toLowerCase();
  const folded = fold(wanted);
  const found =
    choices.find(({ value }) => value === wanted) ??
    choices.find(({ label }) => label === wanted) ??
    choices.find(({ label, value }) => fold(label) === folded || fold(value) === folded);
  if (found) return found.element;
  const near = choices.filter(({ label }) => folded && fold(label)?.includes(folded));
  const listed = (near.length > 0 ? near : choices).map(({ label }) => quoteLabel(label));
  const more = listed.length > LIMITS.suggestedOptions ? ` and ${listed.length - LIMITS.suggestedOptions} more` : '';
  throw invalidValue(
    `There is no option ${quoteLabel(wanted)}.`,
    listed.length > 0
      ? `Choose from ${listed.slice(0, LIMITS.suggestedOptions).join(', ')}${more}.`
      : 'The list shows none.',
  );
}

/** The options of a native select that some values or labels name. */
export function nativeOptions(select: HTMLSelectElement, values: readonly string[]): HTMLOptionElement[] {
  if (!select.multiple && values.length !== 1) throw invalidValue('This list takes one option.', 'Give one value.');
  const choices = [...select.options]
    .filter((option) => !option.hidden)
    .map((element) => ({ element, label: squeeze(element.label), value: element.value }));
  return [...new Set(values)].map((value) => {
    const option = choose(choices, value);
    if (matches(option, ':disabled'))
      throw notActionable(`${quoteLabel(option.label)} is disabled.`, 'Choose another.');
    return option;
  });
}

/** Selects options, and gives a check that they stayed selected. */
export function selectNative(select: HTMLSelectElement, options: HTMLOptionElement[]): () => string {
  const wanted = new Set(options);
  const valuesOf = (some: Iterable<HTMLOptionElement>): string => JSON.stringify([...some].map((o) => o.value).sort());
  moveFocus(select);
  if (select.multiple) for (const option of select.options) option.selected = wanted.has(option);
  else select.selectedIndex = options[0]?.index ?? -1;
  announceValue(select);
  return () => {
    if (!select.isConnected || valuesOf(select.selectedOptions) === valuesOf(wanted)) return 'Selected.';
    const now = [...select.selectedOptions].map(({ label }) => quoteLabel(label)).join(', ') || 'nothing';
    throw notActionable(`The page changed the choice to ${now}.`, 'Take a snapshot to see what it did.');
  };
}

export const isCustomSelect = (element: Element): boolean =>
  matches(element, '[role=combobox],[role=listbox],[aria-haspopup=listbox]');

export const isOpen = (select: Element): boolean => matches(select, '[role=listbox],[aria-expanded=true]');

/** The option of a custom select's open list that a label names. */
export function customOption(engine: Engine, select: Element, label: string): Element {
  const root = select.getRootNode() as Document | ShadowRoot;
  const ids = `${select.getAttribute('aria-controls') ?? ''} ${select.getAttribute('aria-owns') ?? ''}`.split(' ');
  const lists = [select, ...ids.flatMap((id) => root.getElementById(id) ?? [])];
  const own = lists.flatMap((list) => findIn(list, '[role=option]'));
  const names = new Names(engine.secrets);
  const choices = (own.length > 0 ? own : deepQuery('[role=option]')).filter(isRendered).map((element) => ({
    element,
    label: names.of(element, 'option'),
    value: element.getAttribute('data-value') ?? element.getAttribute('value'),
  }));
  return choose(choices, label);
}
