import { GenkanError } from '@genkan/core';
import { allRoots, deepQuery } from './dom.js';
import { Labels } from './labels.js';
import { matches } from './members.js';
import type { Secrets } from './secrets.js';

/** A string, an escape, or a test of an attribute's value, in a selector as Chrome writes it. */
const VALUE_TEST = /"(?:[^"\\]|\\.)*"|\\.|\[((?:\*?\|)?(?:[^\\\]=~|^$*]|\\.)+)[~|^$*]?="(?:[^"\\]|\\.)*"(?: [is])?\]/gs;

/** Chrome's own spelling of a selector, in which a value test cannot be disguised. */
function canonical(selector: string): string {
  const sheet = new CSSStyleSheet();
  sheet.insertRule('genkan-unparsed {}');
  const rule = sheet.cssRules[0] as CSSStyleRule;
  rule.selectorText = selector;
  if (rule.selectorText !== 'genkan-unparsed') return rule.selectorText;
  throw new GenkanError(
    'INVALID_ARGUMENT',
    `${JSON.stringify(selector.slice(0, 200))} is not a CSS selector.`,
    'Use plain CSS, or page_find to look for text.',
  );
}

/** Rewrites each value test so that it never matches a masked value, which it could otherwise spell out letter by letter. */
function withoutProbes(selector: string, roots: (Document | ShadowRoot)[], secrets: Secrets): string {
  const labels = new Labels();
  return selector.replace(VALUE_TEST, (test, attribute: string | undefined) => {
    if (!attribute) return test;
    secrets.collect(labels);
    const withheld = new Set<string>();
    for (const element of deepQuery(test, roots)) {
      for (const { localName, value } of element.attributes) {
        const isWithheld =
          (localName === 'value' && (secrets.isSecret(element, labels) || matches(element, 'input[type=hidden]'))) ||
          secrets.mask(value) !== value;
        if (isWithheld) withheld.add(`[${attribute}="${CSS.escape(value)}"]`);
      }
    }
    return withheld.size > 0 ? `${test}:not(${[...withheld].join()})` : test;
  });
}

/** The elements that an agent's selector matches: in the document, or failing that in its shadow roots. */
export function select(selector: string, secrets: Secrets): Element[] {
  const parsed = canonical(selector);
  const query = (roots: (Document | ShadowRoot)[]): Element[] =>
    deepQuery(withoutProbes(parsed, roots, secrets), roots);
  const found = query([document]);
  return found.length > 0 ? found : query(allRoots());
}
