import { MASK, maskText } from '@genkan/core';
import type { Mask } from './format-value.js';

const SECRET_WORD =
  /(?:^|[^a-z])(?:pass(?:word|wd|phrase|code)?|pwd|secrets?|tokens?|jwt|bearer|auth|authorization|credentials?|cookies?|csrf|xsrf|otp|sig|signature|sid|sess(?:ion)?(?:[^a-z]?(?:id|key))?|(?:api|access|private)[^a-z]?key)\d*$/;

/** Whether a key or a parameter with this name holds a credential, whatever its value looks like. */
export function namesCredential(name: string): boolean {
  return SECRET_WORD.test(
    name
      .slice(-40)
      .replace(/([a-z])([A-Z])/g, '$1_$2')
      .toLowerCase(),
  );
}

/** Masks by shape, by known value, and by the name that a string stands under. */
export function maskWith(secrets: readonly string[]): Mask {
  return (text, name) => (text && name && namesCredential(name) ? MASK : maskText(text, secrets));
}

/** An address without its user name, its fragment, or the value of any parameter that holds a secret. */
export function maskUrl(address: string, mask: Mask): string {
  const { origin, pathname, search } = new URL(address);
  const parameters = search
    .slice(1)
    .split('&')
    .map((pair) => {
      const [[name, value] = ['', '']] = new URLSearchParams(pair);
      // An OAuth redirect calls its one-time credential `code`.
      const isSecret = mask(value, name) !== value || (name === 'code' && value.length >= 16);
      return isSecret ? `${pair.split('=', 1)[0]}=${MASK}` : pair;
    });
  return mask(origin + pathname + (search && `?${parameters.join('&')}`));
}
