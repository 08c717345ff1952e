import { editCommand } from '../../input/commands.js';
import { isFrame } from '../dom.js';
import type { Engine } from '../engine.js';
import { matches } from '../members.js';
import type { Action, Finding } from './actions.js';
import { type Aim, aim, CONTROL, checkEnabled, controlBetween, intoFrame } from './aim.js';
import { opensTab } from './departures.js';
import { editorAround, isEditable, isTextField } from './editing.js';
import { fieldFor, isToggle } from './fill.js';
import { customOption, isCustomSelect, isOpen, nativeOptions } from './options.js';
import { invalidValue, notActionable } from './refusals.js';
import { closest, elementAt, findIn, focused, isRendered, isWithin } from './tree.js';
import { uploadTarget } from './upload.js';
import { parseChecked, valueFor } from './values.js';

/** An action's target as it is now. */
export interface Examined {
  element: Element;
  aim?: Aim | undefined;
  /** Where a drag ends. */
  drop?: Aim | undefined;
  finding: Finding;
}

/** Where using an element would lead: its link, or its form's address. */
export function addressOf(element: Element): string {
  const link = closest(element, 'a[href],area[href]') as HTMLAnchorElement | undefined;
  const control = closest(element, 'button,input,select,textarea') as HTMLButtonElement | undefined;
  // A form's own properties can be shadowed by the names of its fields.
  const ofForm = control?.form && Element.prototype.getAttribute.call(control.form, 'action');
  return JSON.stringify([link?.href, control?.getAttribute('formaction') ?? ofForm]);
}

/** A link that does no more than lead to an http(s) address. */
function plainLink(hit: Element): Finding['link'] {
  const link = closest(hit, CONTROL);
  if (!(link instanceof HTMLAnchorElement) || !/^https?:/.test(link.href) || link.isContentEditable) return undefined;
  const isScripted = /^(?:#!?)?$/.test(link.getAttribute('href')?.trim() ?? '');
  if (isScripted || matches(link, '[download],[role=button],[role=tab],[aria-haspopup]')) return undefined;
  return { url: link.href, opensTab: opensTab(link.target) };
}

function selectFor(engine: Engine, element: Element): Element {
  const own = (element instanceof HTMLLabelElement && element.control) || element;
  if (own instanceof HTMLSelectElement || isCustomSelect(own)) return own;
  const [inside, ...others] = findIn(own, 'select,[role=combobox],[role=listbox]').filter(isRendered);
  if (inside && others.length === 0) return inside;
  throw notActionable(`${engine.describe(element)} is not a list of options.`, 'Use page_click on it or its options.');
}

function targetOf(engine: Engine, action: Action): Element {
  if (action.kind === 'click' && action.point) {
    const hit = elementAt(action.point.x, action.point.y);
    if (hit) return closest(hit, CONTROL) ?? hit;
    throw invalidValue('That point is outside the page.', `The viewport is ${innerWidth} by ${innerHeight}.`);
  }
  if (action.ref === undefined) return action.kind === 'press' ? focused() : document.documentElement;
  const element = engine.element(action.ref);
  if (action.kind === 'fill') return fieldFor(engine, element);
  if (action.kind === 'select') return selectFor(engine, element);
  if (action.kind === 'option') return customOption(engine, element, action.label);
  if (action.kind === 'upload') return uploadTarget(element);
  // Keys for a wrapper go to whatever inside it has the focus, and that is what the person must be shown.
  return action.kind === 'press' && isWithin(focused(), element) ? focused() : element;
}

function checkValue(field: Element, value: string): void {
  if (field instanceof HTMLSelectElement) nativeOptions(field, [value]);
  else if (isToggle(field)) parseChecked(value);
  else if (matches(field, 'input,textarea')) valueFor(field as HTMLInputElement, value);
}

function refuseSecret(engine: Engine, element: Element): void {
  if (!engine.isSecretField(element)) return;
  throw notActionable(`${engine.describe(element)} holds a secret, which cannot be copied out.`, 'Use user_ask.');
}

function aimDrag(engine: Engine, from: Element, to: Element): Pick<Examined, 'aim' | 'drop'> {
  refuseSecret(engine, from);
  aim(engine, from);
  const drop = aim(engine, to);
  const start = aim(engine, from);
  if (drop.reaches(elementAt(drop.point.x, drop.point.y))) return { aim: start, drop };
  throw notActionable('The two ends of the drag do not fit on the screen together.', 'Drag it in shorter steps.');
}

function aimFor(engine: Engine, action: Action, element: Element): Pick<Examined, 'aim' | 'drop'> {
  if (action.kind === 'click' && action.point) {
    const hit = elementAt(action.point.x, action.point.y) ?? element;
    return { aim: { point: action.point, hit, reaches: (now) => now === hit } };
  }
  switch (action.kind) {
    case 'drag':
      return aimDrag(engine, element, engine.element(action.to));
    case 'fill':
    case 'select':
      return { aim: aim(engine, element, !isToggle(element)) };
    case 'click':
    case 'hover':
    case 'option':
      return { aim: aim(engine, element, matches(element, 'input[role=combobox]')) };
    default:
      return {};
  }
}

function particulars(engine: Engine, action: Action, element: Element, hit: Element): Partial<Finding> {
  switch (action.kind) {
    case 'click': {
      const field = element instanceof HTMLLabelElement ? element.control : element;
      const isField = !!field && (isTextField(field) || editorAround(field) === field);
      const link = plainLink(hit);
      const focusOnly = isField && !link && [undefined, field].includes(controlBetween(hit, element));
      return { link, focusOnly, editable: isEditable(hit) || isField };
    }
    case 'fill':
      checkValue(element, action.value);
      return {
        secret: engine.isSecretField(element),
        chooses: isToggle(element) || element instanceof HTMLSelectElement,
      };
    case 'select':
      if (!(element instanceof HTMLSelectElement)) return { custom: isOpen(element) ? 'open' : 'closed' };
      nativeOptions(element, action.values);
      return {};
    case 'press':
      if (/copy|cut/.test(editCommand(action.chord) ?? '')) refuseSecret(engine, element);
      return {};
    default:
      return {};
  }
}

/**
 * Finds an action's target and checks that the action can be done. It may scroll, and changes nothing else.
 * @throws `STALE_REF`, `NOT_ACTIONABLE` or `INVALID_ARGUMENT`.
 */
export function examine(engine: Engine, action: Action, onFound?: (element: Element) => void): Examined {
  const element = targetOf(engine, action);
  onFound?.(element);
  if (isFrame(element) && action.ref !== undefined && action.kind !== 'scroll' && action.kind !== 'press') {
    throw notActionable('That is a frame.', 'Give the ref of something inside it.');
  }
  const ref = engine.refOf(element);
  const isPage = element === document.body || element === document.documentElement;
  const own = isPage ? 'the page' : engine.describe(element);
  const target = action.kind === 'drag' ? `${own} onto ${engine.describe(engine.element(action.to))}` : own;
  const isPassive = action.kind === 'hover' || action.kind === 'scroll' || (action.kind === 'press' && !action.ref);
  if (!isPassive) checkEnabled(engine, element);

  const aimed = aimFor(engine, action, element);
  const { point, hit = element } = aimed.aim ?? {};
  const frame = isFrame(hit) && action.kind !== 'scroll' ? { point: point && intoFrame(hit, point) } : undefined;
  const found = particulars(engine, action, element, hit);
  // A list's name is often its current choice, which an earlier step may change.
  const name = found.custom ? '' : target;
  const binding = JSON.stringify([ref, name, addressOf(hit), found.focusOnly, found.editable]);
  return { element, ...aimed, finding: { ref, target, binding, point, frame, ...found } };
}
