import { LIMITS } from '@genkan/core';
import type { PageScript } from './define.js';
import { refusalOf } from './grants.js';
import { keyedChannel, nativeChannel, relay } from './page/channels.js';
import { createCodec } from './page/codec.js';
import { createRpc } from './page/rpc.js';
import { startScript } from './page/start.js';
import { createValues, type EarlyValues } from './page/values.js';
import { type Hello, SCRIPT_PORT, SHIM_LIMITS } from './protocol.js';

/** What sets one revision of a script's wrapper apart from every other. */
export interface Provenance {
  /** A digest of the wrapper without its values, its sites and these fields. */
  revision: string;
  /** Proves to the worker which script a port belongs to. It never enters the MAIN world. */
  token: string;
  /** Names the events by which a MAIN script and its relay meet. */
  meeting: string;
}

/** The source for each world that a script needs. */
export type Wrappers = { USER_SCRIPT: string; MAIN?: string };

const json = JSON.stringify;
const METHOD = /^(?:async\s+)?(?!function\b|async\b)[\w$]+\s*\(/;

/** A function as an expression. The source of `run() {}` is not one by itself. */
function expressionOf(run: PageScript['run']): string {
  const source = String(run);
  return METHOD.test(source) ? `Object.values({ ${source} })[0]` : `(${source})`;
}

/**
 * A script's wrappers. They put nothing on the global object, `run` stands outside their scope, and strict mode keeps
 * their functions from `caller` and from stack traces.
 */
export function wrap(
  script: PageScript,
  { revision, token, meeting }: Provenance,
  entries: EarlyValues['entries'],
): Wrappers {
  const hello: Hello = { type: 'hello', script: script.name, revision, token };
  const native = `(${nativeChannel})(${json(SCRIPT_PORT)}, ${json(json(hello))})`;
  const unreadable = refusalOf(script, { api: 'read' }, () => undefined)?.toJSON() ?? null;
  const early: EarlyValues = { entries: unreadable ? [] : entries, unreadable };
  const over = (channel: string): string => `'use strict';
((run) => {
  const limits = ${json(SHIM_LIMITS)};
  const codec = (${createCodec})(limits);
  const rpc = (${createRpc})(${channel}, codec, limits);
  const values = (${createValues})(rpc, codec, ${json(early)});
  (${startScript})({ rpc, codec, values }, ${json({ runAt: script.runAt, startMs: LIMITS.pageScriptStartMs })}, run);
})(${expressionOf(script.run)});`;
  if (script.world === 'USER_SCRIPT') return { USER_SCRIPT: over(native) };
  return {
    USER_SCRIPT: `'use strict';(${relay})(${native}, ${json(meeting)}, ${LIMITS.pageScriptMessageChars});`,
    MAIN: over(`(${keyedChannel})(${json(meeting)})`),
  };
}

/** Changes with a script's code, its definition, and the kit's own shim. */
export async function revisionOf(script: PageScript): Promise<string> {
  const source = json([script, wrap(script, { revision: '', token: '', meeting: '' }, [])]);
  const digest = await crypto.subtle.digest('SHA-256', new TextEncoder().encode(source));
  return btoa(String.fromCharCode(...new Uint8Array(digest)));
}
