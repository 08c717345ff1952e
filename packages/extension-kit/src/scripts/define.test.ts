import { expect, test } from 'vitest';
import { definePageScript } from './define.js';
import { refusalOf } from './grants.js';
import { matchesUrl, narrow } from './patterns.js';
import { pageScriptTools } from './tools.js';
import { revisionOf, wrap } from './wrapper.js';

const define = (options) =>
  definePageScript({ name: 'mail', matches: ['https://example.com/*'], run() {}, ...options });

test.each([
  [{ name: 'a/b' }, /name: must be/],
  [{ matches: ['example.com'] }, /matches\.0: must be a pattern/],
  [{ matches: ['file:///*'] }, /matches\.0/],
  [{ grants: { cookies: true } }, /grants: .*cookies/],
  [{ grants: { fetch: ['https://*.example.com'] } }, /must be one origin/],
  [{ grants: { fetch: ['https://example.com/only/this'] } }, /must be one origin/],
  [{ run: (() => {}).bind(null) }, /run: must be a function with source text/],
])('%j is refused', (options, fault) => {
  expect(() => define(options)).toThrow(fault);
});

test('two scripts cannot share a name, and only scripts need the userScripts permission', () => {
  expect(() => pageScriptTools([define(), define()])).toThrow(/Two page scripts are named mail/);
  const needs = (scripts) => pageScriptTools(scripts)[0].permissions.includes('userScripts');
  expect([needs([]), needs([define()])]).toEqual([false, true]);
});

test('patterns are narrowed to the approved origins', () => {
  const approved = [
    'https://example.com',
    'https://a.example.com:8443',
    'http://example.com',
    'https://badexample.com',
  ];
  expect(narrow(['https://*.example.com/app/*'], approved)).toEqual([
    'https://example.com:443/app/*',
    'https://a.example.com:8443/app/*',
  ]);
  expect(narrow(['*://example.com:80/*', 'https://example.org/*'], approved)).toEqual(['http://example.com:80/*']);
  const paths = ['/a/b/c', '/a//c', '/a/c', '/a/b/c?d', '/x/a/b/c'];
  expect(paths.filter((path) => matchesUrl(['*://*/a/*/c'], `http://[::1]${path}`))).toEqual(['/a/b/c', '/a//c']);
});

test('on a site that is approved for reading, a fetch can only read', () => {
  const script = define({ grants: { fetch: ['API.example.com/'] } });
  const use = { api: 'fetch', origin: 'https://api.example.com', credentials: 'omit' };
  const codeOf = (method, level) => refusalOf(script, { ...use, method }, () => level)?.code;
  expect([codeOf('GET', 'read'), codeOf('POST', 'read'), codeOf('POST', 'ask')]).toEqual([
    undefined,
    'SITE_NOT_ALLOWED',
    undefined,
  ]);
});

test('every way to write `run` makes a wrapper that compiles, and a change makes a new revision', async () => {
  const forms = [
    'run(api) {}',
    'async run(api) {}',
    'run: async (api) => {}',
    'run: async api => 1',
    'run: function () {}',
    'run: async function named() {}',
  ];
  const scripts = [
    ...forms.map((form) => define(new Function(`return { ${form} }`)())),
    define({ grants: { values: 'read' } }),
  ];
  for (const script of scripts) new Function(wrap(script, { revision: '', token: '', meeting: '' }, []).USER_SCRIPT);
  expect(new Set(await Promise.all([...scripts, { ...scripts[0] }].map(revisionOf))).size).toBe(scripts.length);
});
