import { GenkanError, parseWebUrl } from '@genkan/core';
import * as z from 'zod';
import { parsePattern } from './patterns.js';

/** The privileged APIs that a script may call. Whatever is left out is refused. */
export interface PageScriptGrants {
  /** The script's own stored values, which it shares across all its sites. */
  readonly values?: 'read' | 'write';
  /** The origins that `fetch` may reach, each for as long as the person approves it too. */
  readonly fetch?: readonly string[];
}

/** A value that has changed. `remote` is false for this document's own write. */
export interface ValueChange {
  key: string;
  value: unknown;
  remote: boolean;
}

/** A script's stored values. Reads are synchronous, from the script's first line on, and each gives a new copy. */
export interface ScriptValues {
  get(key: string): unknown;
  keys(): string[];
  /**
   * Shows at once in `get`, and resolves when it is stored. A write that is refused is undone.
   * With `ifUnchanged`, it is refused with `STALE_REF` if the stored value is not the one that this document sees.
   */
  set(key: string, value: unknown, options?: { ifUnchanged?: boolean }): Promise<void>;
  delete(key: string): Promise<void>;
  /** Returns a function that removes the listener. */
  onChange(listener: (change: ValueChange) => void): () => void;
}

/** The options of a script's `fetch`. */
export interface ScriptRequest {
  method?: string;
  headers?: Record<string, string>;
  body?: string;
  /** The default is `omit`. A `MAIN` script cannot send the person's cookies. */
  credentials?: 'omit' | 'include';
  signal?: AbortSignal;
}

/** A whole response, with its body read as UTF-8. */
export interface ScriptResponse {
  ok: boolean;
  status: number;
  headers: Record<string, string>;
  text: string;
}

/** A tool that a script offers to agents. */
export interface ScriptTool {
  /** Letters, digits, `_`, `.` and `-`. An agent calls it as `script/name`. */
  name: string;
  description: string;
  /** A JSON Schema that is shown to the agent. `run` must check its arguments itself. */
  inputSchema?: Record<string, unknown>;
  run(args: Record<string, unknown>, context: { signal: AbortSignal }): unknown;
}

/** What a script's `run` is given. A refusal is an `Error` with a `code` and a `hint`. */
export interface PageScriptApi {
  /** Offers a tool, in place of any of the same name. Returns a function that withdraws it. */
  offerTool(tool: ScriptTool): () => void;
  values: ScriptValues;
  fetch(url: string | URL, request?: ScriptRequest): Promise<ScriptResponse>;
}

/** Code that runs in the documents of approved sites. */
export interface PageScriptOptions {
  /** Lower-case letters, digits, `_` and `-`. */
  readonly name: string;
  /** The default, `USER_SCRIPT`, is closed to the page. `MAIN` is the page's own world: grant it nothing secret. */
  readonly world?: 'USER_SCRIPT' | 'MAIN';
  /** Chrome match patterns, such as `https://mail.example.com/*`. */
  readonly matches: readonly string[];
  /** Also runs in the frames that match, each with a binding of its own. The default is the top document only. */
  readonly allFrames?: boolean;
  readonly grants?: PageScriptGrants;
  /** Before the page's own scripts, at `DOMContentLoaded` (the default), or at `load`. */
  readonly runAt?: 'document_start' | 'document_end' | 'document_idle';
  /** It is sent as source text, so it can use only its argument and the page's globals. */
  readonly run: (api: PageScriptApi) => unknown;
}

/** A checked script with its defaults filled in. */
export type PageScript = Required<PageScriptOptions>;

const optionsSchema = z.strictObject({
  name: z.string().regex(/^[a-z][a-z\d_-]{0,63}$/, 'must be up to 64 lower-case letters, digits, _ and -'),
  world: z.enum(['USER_SCRIPT', 'MAIN']).default('USER_SCRIPT'),
  matches: z.array(z.string().refine(parsePattern, 'must be a pattern such as https://example.com/*')).min(1),
  allFrames: z.boolean().default(false),
  grants: z
    .strictObject({
      values: z.enum(['read', 'write']).optional(),
      fetch: z.array(z.string().regex(/^(\w+:\/\/)?[^*/?#]+\/?$/, 'must be one origin, with no path or *')).optional(),
    })
    .default({}),
  runAt: z.enum(['document_start', 'document_end', 'document_idle']).default('document_end'),
  run: z.custom<PageScript['run']>(
    (run) => typeof run === 'function' && !/\{ \[native code\] \}$/.test(String(run)),
    'must be a function with source text, and so not a bound one',
  ),
});

/**
 * Defines a page script, for {@link pageScriptTools}.
 * @throws `INVALID_ARGUMENT`, naming the option that is wrong.
 */
export function definePageScript(options: PageScriptOptions): PageScript {
  const { data, error } = optionsSchema.safeParse(options);
  if (error) {
    const faults = error.issues.map(({ path, message }) => `${path.join('.') || 'options'}: ${message}`).join('; ');
    throw new GenkanError('INVALID_ARGUMENT', `A page script is wrongly defined. ${faults}.`, 'Correct it.');
  }
  const fetch = data.grants.fetch?.map((address) => parseWebUrl(address).origin);
  return Object.freeze({ ...data, grants: Object.freeze({ ...data.grants, fetch }) });
}
