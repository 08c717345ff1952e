import { expect, it } from 'vitest';
import { addressOf } from './engines.js';

const origin = 'https://shop.test';
const sender = { id: 'me', tab: { id: 7 }, frameId: 2, documentId: 'D', documentLifecycle: 'active', origin };

it.each([`${origin}/cart`, 'about:srcdoc', 'about:blank'])("takes the address of %s from Chrome's sender", (url) => {
  expect(addressOf({ ...sender, url }, 'me')).toEqual({ tabId: 7, frameId: 2, documentId: 'D', origin });
});

it.each([
  { id: 'another' },
  { tab: undefined },
  { documentLifecycle: 'prerender' },
  { documentLifecycle: 'cached' },
  { url: `blob:${origin}/1` },
  { url: 'data:text/html,x' },
  { url: 'chrome-extension://me/options.html' },
  { url: 'about:srcdoc', origin: 'null' },
])('gives no address to a sender with %o', (difference) => {
  expect(addressOf({ ...sender, url: origin, ...difference }, 'me')).toBeUndefined();
});
