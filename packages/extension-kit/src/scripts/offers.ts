import * as z from 'zod';
import type { Frame } from '../frames/index.js';
import { watched } from '../frames/watchdog.js';
import { codec } from './apis.js';
import type { Binding } from './binding.js';

/** What a page's tool returned or threw. */
export interface Outcome {
  ok: boolean;
  value: unknown;
}

/** A tool that a document offers. All of it is page content. */
export interface Offer {
  name: string;
  description: string;
  inputSchema?: unknown;
  /** The document that offers it, whose origin decides the gate. */
  frame: Frame;
  /** All that the document says of the tool. An approval is bound to it. */
  definition: string;
  /** There is no outcome if the document goes first. */
  call(args: string): Promise<Outcome | undefined>;
}

// A name has no slash, so that a page cannot pass its tool off as a script's.
const listedSchema = z.object({
  name: z.string().regex(/^[\w.-]{1,128}$/),
  description: z.string(),
  inputSchema: z.unknown().optional(),
  revision: z.int().catch(0),
});

/** The well-formed tools in a document's list. */
export function offersIn(
  frame: Frame,
  list: unknown[],
  complete: (listed: z.infer<typeof listedSchema>) => Pick<Offer, 'name' | 'definition' | 'call'>,
): Offer[] {
  return list.flatMap((item) => {
    const { data } = listedSchema.safeParse(item);
    return data ? [{ frame, description: data.description, inputSchema: data.inputSchema, ...complete(data) }] : [];
  });
}

async function ask(
  frame: Frame,
  binding: Binding,
  question: Parameters<Binding['ask']>[0],
): Promise<Outcome | undefined> {
  const { caller, link } = frame;
  const answer = await watched(caller, () => binding.ask(question, caller.signal), link);
  try {
    return answer && { ok: answer.ok, value: codec.decode(answer.value) };
  } catch {
    return { ok: false, value: 'Its answer is malformed.' };
  }
}

/** The tools that a script offers in a document, or `undefined` if it failed to list them. */
export async function scriptOffers(frame: Frame, binding: Binding): Promise<Offer[] | undefined> {
  const listing = await ask(frame, binding, { type: 'list' });
  if (!listing?.ok || !Array.isArray(listing.value)) return undefined;
  return offersIn(frame, listing.value, (listed) => ({
    name: `${binding.identity.script.name}/${listed.name}${frame.frameId === 0 ? '' : `#${frame.frameId}`}`,
    definition: codec.encode([listed.description, listed.inputSchema], true),
    call: (args) => ask(frame, binding, { type: 'invoke', name: listed.name, revision: listed.revision, args }),
  }));
}
