import { GenkanError } from '@genkan/core';
import type { Kit } from '../kit.js';
import type { PageScript } from './define.js';

/** One use of a privileged API. */
export type Use =
  | { api: 'read' | 'write' }
  | { api: 'fetch'; origin: string | undefined; method: string; credentials: 'omit' | 'include' };

type Grantee = Pick<PageScript, 'name' | 'world' | 'grants'>;

/** The one grant policy: why a script may not do this now, or `undefined` if it may. */
export function refusalOf(
  { name, world, grants }: Grantee,
  use: Use,
  levelOf: Kit['levelOf'],
): GenkanError | undefined {
  const ungranted = (what: string, hint = "Add it to the script's grants."): GenkanError =>
    new GenkanError('TOOL_DISABLED', `The page script ${name} may not ${what}.`, hint);
  if (use.api !== 'fetch') {
    return grants.values === 'write' || grants.values === use.api ? undefined : ungranted(`${use.api} values`);
  }
  const { origin, method, credentials } = use;
  if (!origin || !grants.fetch?.includes(origin)) return ungranted(`fetch from ${origin ?? 'that address'}`);
  // The page can do whatever a MAIN script can, and must not act as the person on another site.
  if (world === 'MAIN' && credentials !== 'omit') return ungranted('send cookies', 'Use the USER_SCRIPT world.');
  const level = levelOf(origin);
  if (!level) return new GenkanError('SITE_NOT_ALLOWED', `${origin} is not approved.`, 'Ask the person to approve it.');
  if (level === 'read' && method !== 'GET' && method !== 'HEAD') {
    const hint = "Ask them to raise the site's level.";
    return new GenkanError('SITE_NOT_ALLOWED', `The person allows only reading on ${origin}.`, hint);
  }
  return undefined;
}
