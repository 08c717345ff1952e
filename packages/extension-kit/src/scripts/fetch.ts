import { GenkanError, LIMITS } from '@genkan/core';
import type { ScriptResponse } from './define.js';

async function readText({ body }: Response): Promise<string> {
  let bytes = 0;
  const bounded = new TransformStream<Uint8Array<ArrayBuffer>, Uint8Array<ArrayBuffer>>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes > LIMITS.pageScriptResponseBytes) throw new RangeError();
      controller.enqueue(chunk);
    },
  });
  try {
    return await new Response(body?.pipeThrough(bounded)).text();
  } catch (error) {
    if (bytes <= LIMITS.pageScriptResponseBytes) throw error;
    throw new GenkanError(
      'TOO_LARGE',
      `The response is over ${LIMITS.pageScriptResponseBytes} bytes.`,
      'Ask for less.',
    );
  }
}

/** Makes a request that the grant policy has allowed. It follows no redirect, whose target nobody has checked. */
export async function fetchWhole(request: Request, cancelled: AbortSignal): Promise<ScriptResponse> {
  const deadline = AbortSignal.timeout(LIMITS.callMs);
  const { origin } = new URL(request.url);
  try {
    const response = await fetch(request, { redirect: 'manual', signal: AbortSignal.any([cancelled, deadline]) });
    if (response.type === 'opaqueredirect') {
      throw new GenkanError('SITE_NOT_ALLOWED', `${origin} answered with a redirect.`, 'Fetch the final address.');
    }
    const { ok, status, headers } = response;
    return { ok, status, headers: Object.fromEntries(headers), text: await readText(response) };
  } catch (error) {
    cancelled.throwIfAborted();
    if (deadline.aborted) throw new GenkanError('TIMEOUT', `${origin} did not answer in time.`, 'Try again.');
    throw error;
  }
}
