import { LIMITS, MASK } from '@genkan/core';
import { squeeze } from '../dom.js';
import { matches, tagOf } from '../members.js';
import { CONTROL_ROLES, isEditor, roleOf } from '../roles.js';
import { quote } from '../visible.js';
import type { Names } from './names.js';

/** Input types that take a value in a format of their own. */
const FORMATTED = new Set(['date', 'time', 'datetime-local', 'month', 'week', 'color', 'file']);

/** For each ARIA attribute, the word that each of its values adds. */
const ARIA_STATES = new Map<string, Record<string, string>>([
  ['aria-checked', { true: ' checked', mixed: ' mixed' }],
  ['aria-pressed', { true: ' pressed', mixed: ' mixed' }],
  ['aria-selected', { true: ' selected' }],
  ['aria-expanded', { true: ' expanded', false: ' collapsed' }],
  ['aria-current', { true: ' current', page: ' current', step: ' current' }],
  ['aria-invalid', { true: ' invalid' }],
  ['aria-disabled', { true: ' disabled' }],
  ['aria-readonly', { true: ' readonly' }],
  ['aria-required', { true: ' required' }],
  ['required', { '': ' required', required: ' required', true: ' required' }],
  ['readonly', { '': ' readonly', readonly: ' readonly', true: ' readonly' }],
]);

export const valueState = (value: string | null): string => (value ? ` =${quote(value)}` : '');

function inputState(input: HTMLInputElement, names: Names): string {
  const { type } = input;
  if (type === 'checkbox' || type === 'radio') return input.indeterminate ? ' mixed' : input.checked ? ' checked' : '';
  if (type === 'button' || type === 'submit' || type === 'reset' || type === 'image') return '';
  if (names.isSecret(input)) return valueState(input.value && MASK);
  const value = type === 'file' ? [...(input.files ?? [])].map((file) => file.name).join(', ') : input.value;
  return valueState(value) + (FORMATTED.has(type) ? ` type=${type}` : '');
}

function selectState(select: HTMLSelectElement, listed: number): string {
  const chosen = [...select.selectedOptions].map((option) => option.label).join(', ');
  const options = [...select.options].filter((option) => !option.hidden);
  const more = options.length > listed ? ` +${options.length - listed} more` : '';
  const labels = options.slice(0, listed).map((option) => quote(option.label));
  return `${valueState(chosen)} options=[${labels.join(',')}]${more}`;
}

/** A native control's value or checkedness, with a space before it. */
export function nativeState(
  element: Element,
  tag: string,
  names: Names,
  listed: number = LIMITS.listedOptions,
): string {
  if (tag === 'input') return inputState(element as HTMLInputElement, names);
  if (tag === 'textarea') return valueState((element as HTMLTextAreaElement).value);
  if (tag === 'select') return selectState(element as HTMLSelectElement, listed);
  if (tag === 'summary') return element.parentElement?.hasAttribute('open') ? ' expanded' : ' collapsed';
  return '';
}

/** The states that a control's attributes declare, each with a space before it. */
export function declaredState(element: Element, tag: string): string {
  let state = tag !== 'a' && matches(element, ':disabled') ? ' disabled' : '';
  for (const attribute of element.getAttributeNames()) {
    if (attribute === 'aria-valuenow' && tag !== 'input') {
      state += valueState(element.ariaValueText ?? element.ariaValueNow);
    }
    const words = ARIA_STATES.get(attribute);
    const value = words && element.getAttribute(attribute);
    if (!words || typeof value !== 'string' || !Object.hasOwn(words, value)) continue;
    // A native checkbox knows better than its attribute.
    if (attribute === 'aria-checked' && tag === 'input') continue;
    if (!state.includes(words[value] as string)) state += words[value];
  }
  return state;
}

// biome-ignore lint/performance/useDomNodeTextContent: textContent would bring in hidden text
const renderedText = (element: HTMLElement): string => element.innerText.trim();

/** `role "name"` for any element, on one short line. */
export function shortLabelOf(element: Element, names: Names): string {
  const role = roleOf(element);
  const isField = CONTROL_ROLES.has(role) || !(element instanceof HTMLElement);
  const full = names.of(element, role) || (isField ? '' : squeeze(renderedText(element)));
  const name = names.secrets.mask(full);
  // Cutting at a space leaves no piece of a secret that only the worker knows.
  const short =
    name.length > LIMITS.targetNameChars ? `${name.slice(0, LIMITS.targetNameChars).replace(/ \S*$/, '')}…` : name;
  return `${role || 'element'} ${quote(short)}`;
}

/** `role "name" @ref` and its state, for any element. */
export function labelOf(element: Element, ref: string, names: Names): string {
  const tag = tagOf(element);
  const value = isEditor(element) ? valueState(renderedText(element as HTMLElement)) : nativeState(element, tag, names);
  return `${shortLabelOf(element, names)} @${ref}${value}${declaredState(element, tag)}`;
}
