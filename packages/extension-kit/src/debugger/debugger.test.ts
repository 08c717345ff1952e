import { expect, onTestFinished, test, vi } from 'vitest';
import { debuggerService } from './debugger.js';

const origin = 'https://example.com';

// A real attach is too quick to be sure that a revocation falls inside it.
test.each(['trustChanged', 'halted'])(
  '%s during an attach ends only once that is undone, and nothing is sent',
  async (event) => {
    const seen = [];
    const slow = Promise.withResolvers();
    const silent = { addListener() {} };
    vi.stubGlobal('chrome', {
      tabs: { get: async () => ({ url: origin }), onUpdated: silent },
      debugger: {
        onEvent: silent,
        onDetach: silent,
        getTargets: async () => [],
        attach: () => seen.push('attach') && slow.promise,
        detach: async () => seen.push('detach'),
        sendCommand: async (_, method) => seen.push(method),
      },
    });
    onTestFinished(() => void vi.unstubAllGlobals());
    const listeners = {};
    const policy = { cdpMode: true };
    const service = debuggerService({
      policy: () => policy,
      levelOf: () => 'act',
      isLive: () => true,
      on: (name, listener) => Object.assign(listeners, { [name]: listener }),
      use: () => ({ onChange() {}, currentOf: () => 1 }),
    });

    const call = service.use({ id: 's' }, { id: 1, origin }, (cdp) => cdp.send('Input.insertText')).catch(String);
    await expect.poll(() => seen).toEqual(['attach']);
    policy.cdpMode = false;
    const revoked = listeners[event]().then(() => seen.push('revoked'));
    slow.resolve();
    await revoked;
    expect(await call).toContain('detached');
    expect(seen).toEqual(['attach', 'detach', 'revoked']);
  },
);
