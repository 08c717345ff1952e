import type { Connection } from './connection.js';
import { PageGone } from './protocol.js';

/**
 * The page's half of `Page.run`. Chrome passes only JSON to an injected function, and turns whatever it throws into a
 * `null` result. So its `helpers` is the nonce, in a world where a string has the helper, and failures are kept here.
 * The page can see none of this.
 */
export function createRunMethods(connection: Connection) {
  let failures = 0;
  let lastFailure: unknown;
  const note = (failure: unknown): unknown => {
    failures++;
    lastFailure = failure;
    return failure;
  };

  Object.defineProperty(String.prototype, 'element', {
    get(this: string) {
      if (!connection.isCurrent(String(this))) throw new PageGone();
      return (ref: string): Element => {
        try {
          return connection.refs.element(ref);
        } catch (failure) {
          throw note(failure);
        }
      };
    },
  });
  // Only an error of this world arrives with its value.
  addEventListener('error', ({ isTrusted, error }) => void (isTrusted && error && note(error)));

  return {
    beforeRun: (): number => failures,

    /** Throws what a function threw, if one has since `beforeRun` gave this count. */
    afterEmptyRun({ count }: { count: number }): null {
      if (failures > count) throw lastFailure;
      return null;
    },
  };
}
