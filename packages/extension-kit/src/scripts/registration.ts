import type { PageScript } from './define.js';
import { narrow } from './patterns.js';
import type { ScriptStore } from './store.js';
import { wrap } from './wrapper.js';

type Registered = chrome.userScripts.RegisteredUserScript;

/** Starts the ids of the kit's scripts and worlds. Others are left to the extension that is built on it. */
const PREFIX = 'genkan.';

/**
 * The world of a script, or of a MAIN script's relay. Chrome gives a page few, so only a script that has grants to keep
 * from the page gets one to itself. No script's name starts with a dot.
 */
export function worldOf({ name, world, grants }: PageScript): string {
  const isPrivate = world === 'USER_SCRIPT' && (grants.values || grants.fetch?.length);
  return PREFIX + (isPrivate ? name : '.shared');
}

/** What Chrome should hold for a script: nothing, unless it matches an approved origin. */
export function registrationsFor(store: ScriptStore, approved: readonly string[] | 'all'): Registered[] {
  const { script, provenance } = store;
  const matches = [...new Set(narrow(script.matches, approved))].sort();
  if (matches.length === 0) return [];
  return Object.entries(wrap(script, provenance, store.entries())).map(([world, code]) => ({
    id: `${PREFIX}${script.name}.${world}`,
    matches,
    js: [{ code }],
    allFrames: script.allFrames,
    runAt: 'document_start',
    ...(world === 'MAIN' ? { world } : { world: 'USER_SCRIPT', worldId: worldOf(script) }),
  }));
}

const contentOf = ({ matches = [], js = [] }: Registered): string => JSON.stringify([matches.toSorted(), js[0]?.code]);

/**
 * Brings Chrome's registrations into line. It compares with what Chrome holds, so it also mends an earlier failure.
 * @param mayAdd - Whether a script that Chrome does not hold may be started.
 */
export async function register(wanted: Registered[], mayAdd: boolean): Promise<void> {
  const { userScripts } = chrome;
  const ours = (await userScripts.getScripts()).filter(({ id }) => id.startsWith(PREFIX));
  const held = new Map(ours.map((script) => [script.id, contentOf(script)]));
  const ids = [...held.keys()].filter((id) => !wanted.some((script) => script.id === id));
  const changed = wanted.filter((script) => held.has(script.id) && held.get(script.id) !== contentOf(script));
  const added = wanted.filter(({ id }) => mayAdd && !held.has(id));
  if (ids.length > 0) await userScripts.unregister({ ids });
  const worlds = new Set([...changed, ...added].map(({ worldId }) => worldId));
  for (const { worldId } of ours) worlds.delete(worldId);
  for (const worldId of worlds) if (worldId) await userScripts.configureWorld({ worldId, messaging: true });
  if (changed.length > 0) await userScripts.update(changed);
  if (added.length > 0) await userScripts.register(added);
}
