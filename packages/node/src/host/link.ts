import { GenkanError, REFERENCE_EXTENSION } from '@genkan/core';
import {
  createNonce,
  type FromExtension,
  fromExtensionSchema,
  keyId,
  PROTOCOL_VERSION,
  verifyStatement,
} from '@genkan/core/protocol';
import { z } from 'zod';
import { parseJson } from '../bridge/lines.js';
import { firstIssue } from '../trust/record.js';
import type { HostContext, NativeHostOptions } from './context.js';
import { type Service, serveBrowser } from './serve.js';

/** As much of a frame as is needed to refuse it. */
const outlineSchema = z.object({ type: z.string(), id: z.int().min(0).optional(), protocol: z.int().optional() });

/** One connection to an extension, from the greeting on. */
export interface Link {
  /** Takes the text of a frame. If it throws, the connection must end. */
  receive(text: string): void;
  close(): Promise<void>;
}

export function openLink(options: NativeHostOptions, send: HostContext['send']): Link {
  const { trust, extensionId = REFERENCE_EXTENSION.id } = options;
  const nonce = createNonce();
  let service: Service | undefined;

  function identify(challenge: Extract<FromExtension, { type: 'enclave_challenge' }>): Service {
    const { publicKey, signature, name } = challenge.browser;
    if (!verifyStatement(['browser', nonce, extensionId], signature, publicKey)) {
      trust.audit.record({ kind: 'browser_refused', surface: 'host', browser: name, outcome: 'invalid_signature' });
      throw new GenkanError('NOT_CONNECTED', 'The browser did not prove its key.', 'Reload the extension.');
    }
    const browser = { id: keyId(publicKey), name: name.trim() || 'Browser', nonce: challenge.nonce };
    return serveBrowser(options, send, extensionId, browser);
  }

  /** Whoever waits for a frame that cannot be used gets a refusal in its place. */
  function reject(outline: z.infer<typeof outlineSchema> | undefined, fault: string): void {
    const message = `The host could not use a frame from the extension (${fault}).`;
    const error = { code: 'PROTOCOL_MISMATCH', message, hint: 'Update Genkan and its extension together.' } as const;
    console.error(`genkan: ${message}`);
    if (outline?.id === undefined) return;
    const { type, id } = outline;
    if (type === 'control') send({ type: 'control_refusal', id, error });
    else if (type === 'result' || type === 'refusal') service?.receive({ type: 'refusal', id, error });
  }

  send({ type: 'host_hello', protocol: PROTOCOL_VERSION, nonce });

  return {
    receive(text) {
      const json = parseJson(text);
      const { data: frame, error } = fromExtensionSchema.safeParse(json);
      if (service && frame && frame.type !== 'enclave_challenge') return service.receive(frame);
      const outline = outlineSchema.safeParse(json).data;
      if (outline?.type === 'enclave_challenge' && outline.protocol !== PROTOCOL_VERSION) {
        const message = `The extension speaks protocol ${outline.protocol} and the host ${PROTOCOL_VERSION}. Update both.`;
        send({ type: 'enclave_error', reason: 'protocol_mismatch', message });
      } else if (!frame) reject(outline, firstIssue(error));
      else if (frame.type === 'enclave_challenge') service ??= identify(frame);
      else reject(outline, 'it came before the challenge');
    },
    close: async () => service?.close(),
  };
}
