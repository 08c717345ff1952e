import { LIMITS } from '@genkan/core';
import { HANDOVER, type RunRequest, SANDBOX_PAGE } from './protocol.js';

/** Gives one run a new sandboxed frame, and passes text between it and the service worker until either lets go. */
function relay(worker: chrome.runtime.Port): void {
  const frame = document.createElement('iframe');
  const handover = new AbortController();
  let script: MessagePort | undefined;

  const end = (): void => {
    handover.abort();
    script?.close();
    frame.remove();
    worker.disconnect();
  };

  const onMessage = ({ source, data, ports }: MessageEvent): void => {
    if (source !== frame.contentWindow || data !== HANDOVER || ports.length !== 1) return;
    handover.abort();
    script = ports[0] as MessagePort;
    script.onmessage = (event) => {
      const isSendable = typeof event.data === 'string' && event.data.length <= LIMITS.scriptMessageChars;
      worker.postMessage(isSendable ? event.data : null);
    };
  };

  addEventListener('message', onMessage, { signal: handover.signal });
  worker.onMessage.addListener((text: string) => script?.postMessage(text));
  worker.onDisconnect.addListener(end);
  frame.src = SANDBOX_PAGE;
  document.body.append(frame);
}

/** Has the offscreen document answer the worker's requests for a sandbox. */
export function serveSandboxes(): void {
  // This document dials, because one that listened for ports would receive every page engine's too, and hold them open.
  chrome.runtime.onMessage.addListener((message: Partial<RunRequest> | null, { id, tab, url }, reply) => {
    // A content script can send messages too, but its sender has a tab and the page's address.
    const isOwn = id === chrome.runtime.id && !tab && url?.startsWith(`${location.origin}/`);
    if (!isOwn || typeof message?.run !== 'string') return;
    relay(chrome.runtime.connect({ name: message.run }));
    reply();
  });
}
