import { GenkanError, webOrigin } from '@genkan/core';
import type { Kit } from '../kit.js';
import type { Identity } from './binding.js';
import { pathsOn } from './patterns.js';
import type { Hello } from './protocol.js';
import type { ScriptStore } from './store.js';

/** The refusal for a script in a document whose site is not approved. */
export function notApproved(origin: string): GenkanError {
  return new GenkanError('SITE_NOT_ALLOWED', `${origin} is not approved.`, 'Approve it, then reload the page.');
}

/**
 * Decides who a port is. The hello only proves which script it is: the document and its origin are Chrome's word.
 * @throws the refusal, if it gets no binding.
 */
export function admit(
  hello: Hello,
  { tab, frameId, documentId, origin }: chrome.runtime.MessageSender,
  { script, provenance }: Pick<ScriptStore, 'script' | 'provenance'>,
  levelOf: Kit['levelOf'],
): Identity {
  if (hello.revision !== provenance.revision || hello.token !== provenance.token) throw staleWrapper();
  if (
    !tab ||
    (frameId !== 0 && !script.allFrames) ||
    !documentId ||
    !origin ||
    !webOrigin(origin) ||
    !pathsOn(script.matches, origin).length
  ) {
    const message = `The page script ${script.name} does not run in this document.`;
    throw new GenkanError('SITE_NOT_ALLOWED', message, 'Check its matches and allFrames.');
  }
  if (!levelOf(origin)) throw notApproved(origin);
  return { script, origin, documentId };
}

/** The refusal for a wrapper that is not the current revision of one of this extension's scripts. */
export function staleWrapper(): GenkanError {
  return new GenkanError('PROTOCOL_MISMATCH', 'This is not the current revision of the script.', 'Reload the page.');
}
