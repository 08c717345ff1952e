import { createBridge, standardTools } from '@genkan/extension-kit';
import { definePageScript, pageScriptTools } from '@genkan/extension-kit/scripts';

/** Leaves its API on its world's global object, where a test can drive it. */
function run(api) {
  const seen = { state: document.readyState, changes: [], aborted: 0 };
  Object.assign(globalThis, { api, seen });
  api.offerTool({ name: 'echo', description: 'Gives its arguments back.', run: (args) => args });
  api.offerTool({
    name: 'hang',
    description: 'Never answers.',
    run: (_, { signal }) =>
      new Promise(() => {
        seen.hanging = true;
        signal.addEventListener('abort', () => seen.aborted++);
      }),
  });
  seen.early = api.values.get('count');
  api.values.onChange((change) => seen.changes.push(change));
  if (location.search === '?count') seen.counted = api.values.set('count', (seen.early ?? 0) + 1);
}

/** The worst case for a MAIN script: the page got in first, and so knows the key of its channel. */
function eavesdrop() {
  if (location.search !== '?overheard') return;
  const { dispatchEvent } = EventTarget.prototype;
  globalThis.overheard = [];
  EventTarget.prototype.dispatchEvent = function (event) {
    if (event.type.endsWith(':out') && !globalThis.forge) {
      globalThis.channel = event.type;
      globalThis.overheard.push(JSON.parse(event.detail));
    }
    return dispatchEvent.call(this, event);
  };
}

export function toolsFor(fetch) {
  const early = { runAt: 'document_start', run };
  const scripts = [
    { name: 'a-listener', world: 'MAIN', matches: ['http://127.0.0.1/*'], runAt: 'document_start', run: eavesdrop },
    { name: 'app', world: 'MAIN', matches: ['http://127.0.0.1/*'], grants: { values: 'write', fetch }, ...early },
    { name: 'vault', matches: ['http://127.0.0.1/*'], grants: { values: 'write', fetch }, ...early },
    { name: 'reader', matches: ['http://127.0.0.1/*'], grants: { values: 'read' }, run },
    { name: 'bare', matches: ['http://127.0.0.1/bare*'], runAt: 'document_idle', run },
  ];
  return [...standardTools, ...pageScriptTools(scripts.map(definePageScript))];
}

export const start = (fetch) => createBridge({ tools: toolsFor(fetch) });
