import { LIMITS, maskText } from '@genkan/core';
import { Labels, referenced } from './labels.js';
import { parentElementOf } from './members.js';

const SECRET_AUTOCOMPLETE = /(?:current|new)-password|one-time-code|cc-(?:number|csc|exp)/i;
const PASSWORD_WORDS =
  'pass ?(?:word|wd|code|phrase|wort)|contraseña|mot de passe|密码|密碼|パスワード|비밀번호|пароль';
const SECRET_WORDS = new RegExp(
  [
    PASSWORD_WORDS,
    '\\b(?:pwd?|pass|pin(?! ?code)|t?otp|2fa|mfa|cv[cv]2?|csc|secret|api key)\\b',
    '\\b(?:card|cc) ?(?:number|num|no)\\b|\\bcredit card$',
    '(?:one time|security|verification|authentication|recovery|backup|sms|digit) code',
    '验证码|驗證碼|卡号|卡號',
  ].join('|'),
  'im',
);
const REVEAL_BUTTON = new RegExp(`(?:show|hide|toggle|reveal).{0,12}(?:${PASSWORD_WORDS})|[隐隱]藏密[码碼]`, 'i');
const TYPED_INPUTS = new Set(['text', 'tel', 'number', 'password']);
const TYPED_SELECTOR = 'input:not([type=checkbox], [type=radio], [type=hidden])';

/** Splits `cardNumber` and `card_number` into words. */
const words = (hint: string): string => hint.replace(/([a-z])([A-Z])/g, '$1 $2').replace(/[_\-[\].]/g, ' ');

function hasRevealButton(field: Element): boolean {
  let box = field.parentElement;
  for (let depth = 0; box && depth < 2 && box.childElementCount <= 6; depth++, box = parentElementOf(box)) {
    if (box.getElementsByTagName('input')[1]) return false;
    for (const button of box.querySelectorAll('button, [role=button]')) {
      const name = button.getAttribute('aria-label') ?? button.getAttribute('title') ?? button.textContent;
      if (REVEAL_BUTTON.test(name)) return true;
    }
  }
  return false;
}

function looksSecret(field: HTMLInputElement, labels: Labels): boolean {
  if (field.type === 'password' || SECRET_AUTOCOMPLETE.test(field.getAttribute('autocomplete') ?? '')) return true;
  const hints = [
    field.name,
    field.id,
    field.placeholder,
    field.ariaLabel,
    field.title,
    ...[...labels.of(field), ...referenced(field, 'aria-labelledby')].map((label) => label.textContent.slice(0, 200)),
  ];
  return (
    SECRET_WORDS.test(words(hints.join('\n'))) ||
    /password/i.test(field.className) ||
    /disc|circle|square/.test(getComputedStyle(field).getPropertyValue('-webkit-text-security')) ||
    hasRevealButton(field)
  );
}

/** Knows which fields of a document hold a password, card or one-time code. A field that once did always does. */
export class Secrets {
  readonly #fields = new WeakSet<Element>();
  readonly #values = new Set<string>();
  readonly #report: (value: string) => void;
  readonly #typeChanges = new MutationObserver((records) => this.#noteReveals(records));
  #newInTask = 0;

  constructor(report: (value: string) => void) {
    this.#report = report;
    this.#typeChanges.observe(document, { subtree: true, attributeFilter: ['type'], attributeOldValue: true });
    addEventListener('change', (event) => this.isSecret(event.composedPath()[0] as Element, new Labels()), true);
  }

  /** Whether a field's value must be withheld. If so, the value is noted too. */
  isSecret(element: Element, labels: Labels): boolean {
    if (!(element instanceof HTMLInputElement)) return false;
    if (!this.#fields.has(element)) {
      if (!TYPED_INPUTS.has(element.type)) return false;
      if (!this.#values.has(element.value) && !looksSecret(element, labels)) return false;
      this.#fields.add(element);
    }
    this.keep(element.value);
    return true;
  }

  keep(value: string): void {
    // A field with one digit of a code is withheld, but its digit says nothing about any other field.
    if (value.length < 4 || this.#values.has(value)) return;
    if (this.#newInTask === LIMITS.secretsPerTask) return;
    if (this.#newInTask++ === 0)
      queueMicrotask(() => {
        this.#newInTask = 0;
      });
    this.#values.add(value);
    if (this.#values.size > LIMITS.secretsPerDocument)
      this.#values.delete(this.#values.values().next().value as string);
    this.#report(value);
  }

  /** Notes the secrets in every field, hidden ones too, because the page may repeat them as text. */
  collect(labels = new Labels()): void {
    for (const field of document.querySelectorAll<HTMLInputElement>(TYPED_SELECTOR))
      if (field.value) this.isSecret(field, labels);
  }

  /** Tells a worker that has just connected, and so may have restarted. */
  reportAll(): void {
    for (const value of this.#values) this.#report(value);
    this.collect();
  }

  /** Masks with this document's secrets. Those of other sites are never sent into its process. */
  mask(text: string): string {
    return maskText(text, this.#values);
  }

  #noteReveals(records: MutationRecord[]): void {
    for (const { target, oldValue } of records) {
      if (oldValue?.toLowerCase() !== 'password' || !(target instanceof HTMLInputElement)) continue;
      this.#fields.add(target);
      this.keep(target.value);
    }
  }
}
