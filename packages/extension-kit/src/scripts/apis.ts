import { GenkanError, LIMITS, webOrigin } from '@genkan/core';
import * as z from 'zod';
import { fetchWhole } from './fetch.js';
import type { Use } from './grants.js';
import { createCodec } from './page/codec.js';
import { SHIM_LIMITS } from './protocol.js';
import type { Write } from './store.js';

export const codec = createCodec(SHIM_LIMITS);

/** A privileged call that has been read but not yet allowed. */
export interface Prepared {
  use: Use;
  run(signal: AbortSignal): Promise<unknown>;
}

/** What the APIs act on. It comes from the binding, and nothing in a call can change it. */
export interface Caller {
  origin: string;
  write(change: Write): Promise<void>;
}

const writeSchema = z.strictObject({
  key: z.string().max(LIMITS.pageScriptKeyChars),
  // Stored in the codec's own words, so that no document is ever handed text that it cannot read.
  value: z
    .string()
    .transform((text) => codec.encode(codec.decode(text)))
    .optional(),
  expected: z.string().nullable().optional(),
});

const fetchSchema = z.strictObject({
  url: z.string(),
  method: z.string().toUpperCase().default('GET'),
  headers: z.record(z.string(), z.string()).optional(),
  body: z.string().optional(),
  credentials: z.enum(['omit', 'include']).default('omit'),
});

function read(api: string, params: unknown, caller: Caller): Prepared {
  if (api === 'write') {
    const change = writeSchema.parse(params);
    return { use: { api }, run: () => caller.write(change) };
  }
  if (api !== 'fetch') throw new Error('There is no such API');
  const { url, ...init } = fetchSchema.parse(params);
  const request = new Request(new URL(url, caller.origin), init);
  return {
    use: { api, origin: webOrigin(request.url), method: request.method, credentials: init.credentials },
    run: (signal) => fetchWhole(request, signal),
  };
}

/** Reads a call strictly. */
export function prepare(api: string, params: string, caller: Caller): Prepared {
  try {
    return read(api, codec.decode(params), caller);
  } catch (error) {
    const fault = error instanceof z.ZodError ? z.prettifyError(error) : GenkanError.wrap(error).message;
    throw new GenkanError('INVALID_ARGUMENT', `The call is malformed: ${fault.slice(0, 500)}`, 'Correct it.');
  }
}
