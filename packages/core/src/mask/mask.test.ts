import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { runs } from '../../../../test/support/runs.js';
import { MASK, maskText, maskValue, secretSpans } from './mask.js';

// Assembled here, so that no scanner takes this file for a leak.
const body = 'aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xYz1A2';
const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
const jwt = `${part({ alg: 'HS256' })}.${part({ sub: '1' })}.${body}`;
const keyLine = (edge) => `-----${edge} RSA PRIVATE KEY-----`;
const secrets = [
  jwt,
  ...['sk-', 'sk-ant-api03-', 'sk_live_', 'ghp_', 'github_pat_11A_', 'glpat-', 'xoxb-12-', 'AIza', 'npm_'].map(
    (prefix) => prefix + body,
  ),
  `AKIA${body.toUpperCase().slice(0, 16)}`,
  `${keyLine('BEGIN')}\n${body}\nabc=\n${keyLine('END')}`,
  '4242 4242 4242 4242',
  '5555-5555-5555-4444',
  '4111111111111111',
  '3782 822463 10005',
];

describe('shapes', () => {
  it.each(secrets)('masks %s wherever it stands', (secret) => {
    for (const [before, after] of [
      ['', ''],
      ['Use ', '. Next'],
      ['="', '"'],
      ['2024 ', ' 12/29'],
    ]) {
      expect(maskText(before + secret + after)).toBe(before + MASK + after);
    }
  });

  it.each([
    [`Authorization: Bearer ${body}`, `Authorization: Bearer ${MASK}`],
    ['https://ada:p@ss@example.test/a', `https://${MASK}@example.test/a`],
    ['/cb?page=2&access_token=abc#top', `/cb?page=2&access_token=${MASK}#top`],
    [`/cb?code=${body}&X-Amz-Signature=f00`, `/cb?code=${MASK}&X-Amz-Signature=${MASK}`],
    ['?next=%2Fa%3Ftoken%3Dabc%26b%3D1', `?next=%2Fa%3Ftoken%3D${MASK}%26b%3D1`],
    ['[Reset](https://example.test/r?token=abc) now', `[Reset](https://example.test/r?token=${MASK}) now`],
    ['{"user":"ada","password":"a \\" b"}', `{"user":"ada","password":"${MASK}"}`],
    [JSON.stringify('{"apiKey": "abc"}'), JSON.stringify(`{"apiKey": "${MASK}"}`)],
    [`DB_PASSWORD=${body}\nPORT=80`, `DB_PASSWORD=${MASK}\nPORT=80`],
    [`export API_KEY="${body}" # mine`, `export API_KEY="${MASK}" # mine`],
    [`PASSWORD="it's a long phrase"`, `PASSWORD="${MASK}"`],
    [`client_secret = '${body}'`, `client_secret = '${MASK}'`],
    [JSON.stringify(`TOKEN="${body}"`), JSON.stringify(`TOKEN="${MASK}"`)],
    [`a\\n${jwt}`, `a\\n${MASK}`],
    [`${keyLine('BEGIN')}\n${body}\nThe page goes on`, `${MASK}\nThe page goes on`],
  ])('masks only the secret in %s', (text, masked) => {
    expect(maskText(text)).toBe(masked);
  });

  it.each([
    'Order 112-4242424-2424242, order number: 4242424242424242 and #4111111111111111',
    'Call +1 415 555 0132 or +44 20 7946 0958 at 1735689600000',
    'The bearer responsibility is in sk-learn-guide-for-beginners-2024 and task-0123456789abcdefghij',
    'textbox "Password" @12 ="[masked]" | link "Token" @13',
    'https://example.test/@ada?q=a&code=US&key=name and ssh://git@example.test/x',
    'const token = fetchTheToken(); link "/a?token="|"Overview"',
    'connect(user, password=None) with npm_config_registry and pi 3.4242424242424242',
  ])('leaves %s', (text) => {
    expect(maskText(text)).toBe(text);
  });

  it('leaves UUIDs and hashes', async () => {
    const hash = fc.uint8Array({ minLength: 16, maxLength: 32 }).map((bytes) => Buffer.from(bytes).toString('hex'));
    await fc.assert(
      fc.property(fc.oneof(fc.uuid(), hash), (id) => maskText(`at ${id}.`) === `at ${id}.`),
      runs(300, 4),
    );
  });
});

describe('known values', () => {
  it('masks one as typed, in JSON, in an address and in a form', async () => {
    await fc.assert(
      fc.property(fc.string({ unit: 'grapheme', minLength: 1 }), (middle) => {
        const value = `Zq9${middle}7xQz`;
        const form = new URLSearchParams({ v: value }).toString();
        expect(maskText(`a ${value} b`, [value])).toBe(`a ${MASK} b`);
        expect(maskText(JSON.stringify([value]), [value])).toBe(`["${MASK}"]`);
        expect(maskText(`/${encodeURIComponent(value)} ${form}`, [value])).toBe(`/${MASK} v=${MASK}`);
      }),
      runs(300, 4),
    );
  });

  it('masks one that is escaped as a snapshot or Markdown would escape it', async () => {
    const pieces = fc.array(fc.tuple(fc.constantFrom(...'@|[]'), fc.boolean()), { maxLength: 6 });
    await fc.assert(
      fc.property(pieces, pieces, (head, tail) => {
        const write = (some, canEscape) =>
          some.map(([sign, isEscaped]) => (canEscape && isEscaped ? `\\${sign}` : sign));
        const [value, shown] = [false, true].map((it) => [...write(head, it), 'Zq97xQz4', ...write(tail, it)].join(''));
        expect(maskText(`\\@1 ${shown} \\| ${shown} \\]`, [value])).toBe(`\\@1 ${MASK} \\| ${MASK} \\]`);
      }),
      runs(300, 4),
    );
  });

  it('does not let a short one mangle text, labels or refs', () => {
    const text = 'Show password: a test of 123 in 2024, link "#654321" @654321, 76543210';
    expect(maskText(text, ['', 'a', '123', '2024', 'test', 'password', '654321'])).toBe(text);
    expect(maskText('Your code is 654321.', ['654321'])).toBe(`Your code is ${MASK}.`);
  });

  it('masks the whole of two that overlap', () => {
    expect(maskText('x abcdefghijkl y', ['abcdefgh', 'efghijkl'])).toBe(`x ${MASK} y`);
  });
});

it('changes nothing the second time', async () => {
  const pieces = [...secrets, MASK, 'hunter2', '?token=', '"password":"', '://', 'Bearer ', ...' @"&.-a1\n'];
  const text = fc.array(fc.constantFrom(...pieces), { maxLength: 12 }).map((parts) => parts.join(''));
  await fc.assert(
    fc.property(text, fc.subarray(['hunter2', 'asked]', 'masked', '[masked]']), (raw, known) => {
      const once = maskText(raw, known);
      expect(maskText(once, known)).toBe(once);
    }),
    runs(2000, 4),
  );
});

// Quadratic work on any of these would outlast the test's deadline many times over.
it.each(['eyJ', 'sk-', 'ghp_', '?key=', '=', '://', '4242 ', 'Bearer ', '"token":"', 'SG.', `${keyLine('BEGIN')}`])(
  'gets through a megabyte of %s and still finds what follows',
  (unit) => {
    expect(maskText(`${unit.repeat(1_000_000 / unit.length)}"\n${jwt}`).endsWith(`\n${MASK}`)).toBe(true);
  },
);

it('masks keys and values of JSON, and says where secrets are', () => {
  const value = JSON.parse(`{"__proto__":["${jwt}",1,null],"${jwt}":true,"password":"abc","tokens":"many"}`);
  expect(JSON.stringify(maskValue(value))).toBe(
    `{"__proto__":["${MASK}",1,null],"${MASK}":true,"password":"${MASK}","tokens":"many"}`,
  );
  expect(maskValue({ token: { values: ['abc', ''] } })).toEqual({ token: { values: [MASK, ''] } });
  expect(secretSpans(`a ${jwt} b`)).toEqual([[2, 2 + jwt.length]]);
});
