import { expect, onTestFinished, test, vi } from 'vitest';
import { routeScreens } from './router.js';
import { VIEW_PORT } from './screens.js';

test('a screen gets a view at once, few of them while agents are busy, and the last one', async () => {
  const addListener = vi.fn();
  vi.stubGlobal('chrome', { runtime: { id: 'x', onConnect: { addListener }, onMessage: { addListener() {} } } });
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers().unstubAllGlobals());
  let calls = 0;
  const publish = routeScreens(Promise.resolve({ handlers: {}, view: () => calls }));
  const seen: number[] = [];
  addListener.mock.calls[0][0]({
    name: VIEW_PORT,
    sender: { id: 'x', origin: 'chrome-extension://x', url: 'chrome-extension://x/popup.html' },
    onDisconnect: { addListener() {} },
    postMessage: (view) => seen.push(view),
  });
  await vi.advanceTimersByTimeAsync(0);
  expect(seen).toEqual([0]);
  while (calls < 1000) {
    calls++;
    publish();
    await vi.advanceTimersByTimeAsync(1);
  }
  await vi.runAllTimersAsync();
  expect(seen.length).toBeLessThan(15);
  expect(seen.at(-1)).toBe(1000);
});
