import { expect, test } from 'vitest';
import { admit } from './admit.js';

const provenance = { revision: 'r', token: 't' };
const script = { name: 'mail', matches: ['https://*.example.com/*'] };
const sender = { tab: { id: 1 }, frameId: 0, documentId: 'D', origin: 'https://mail.example.com' };
const levelOf = (origin) => (origin === 'https://new.example.com' ? undefined : 'read');
const admitFrom = (difference) => admit(provenance, { ...sender, ...difference }, { script, provenance }, levelOf);

test('a binding is for the document and the origin that Chrome names', () => {
  expect(admitFrom({})).toEqual({ script, origin: sender.origin, documentId: 'D' });
});

test.each([
  ['a site that is approved but does not match', { origin: 'https://example.org' }],
  ['a site that matches but is not approved', { origin: 'https://new.example.com' }],
  ['a document with no origin', { origin: 'null' }],
  ['a sender with no tab', { tab: undefined }],
])('the right token gets no binding from %s', (_, difference) => {
  expect(() => admitFrom(difference)).toThrow(expect.objectContaining({ code: 'SITE_NOT_ALLOWED' }));
});
