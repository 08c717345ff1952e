import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { runs } from '../../../../test/support/runs.js';
import { GenkanError } from '../errors.js';
import { parseWebUrl } from '../origin.js';
import { parseArguments } from './arguments.js';
import { browserTool, browserTools } from './standard.js';

test.each([
  ['page_click', { ref: '@12' }, { ref: '12' }],
  ['page_click', { ref: 12, selector: null, tabId: '7', count: '2' }, { ref: '12', tabId: 7, count: 2 }],
  [
    'page_click',
    { ref: '1', button: 'Right', modifiers: 'Shift' },
    { ref: '1', button: 'right', modifiers: ['Shift'] },
  ],
  ['page_snapshot', { controlsOnly: 'True', maxTokens: '500' }, { controlsOnly: true, maxTokens: 500 }],
  ['page_snapshot', null, {}],
  ['page_fill', { ref: '1', value: 42 }, { ref: '1', value: '42' }],
  ['page_fill', { ref: '1', value: '007' }, { ref: '1', value: '007' }],
  ['page_fill', { ref: '1', value: 4111111111111111 }, { ref: '1', value: '4111111111111111' }],
  ['page_fill', { ref: '1', value: -0.000012345 }, { ref: '1', value: '-0.000012345' }],
  ['page_fill', { ref: '1', value: false }, { ref: '1', value: 'false' }],
  ['page_select', { ref: '1', value: 3 }, { ref: '1', value: '3' }],
  ['page_select', { ref: '1', value: [1, 'b'] }, { ref: '1', value: ['1', 'b'] }],
  ['page_batch', { steps: '[{"tool":"page_text","args":null}]' }, { steps: [{ tool: 'page_text' }] }],
])('%s takes %j', (name, sent, parsed) => {
  expect(parseArguments(browserTool(name), sent)).toEqual(parsed);
});

test.each([
  ['page_click', {}, /one of ref, selector/],
  ['page_click', { ref: 'Save' }, /ref: must be a ref/],
  ['page_click', { ref: '1', tabId: '' }, /tabId/],
  ['page_fill', { ref: '1', text: 'a' }, /takes ref, selector, value/],
  ['page_fill', JSON.parse('{"ref":"1","value":6011000990139424123}'), /as a string/],
  ['page_fill', JSON.parse('{"ref":"1","value":1.123456789012345678}'), /as a string/],
  ['page_fill', { ref: '1', value: 0.00000001 }, /as a string/],
  ['page_snapshot', { maxTokens: 1_000_001 }, /from 1 to 1000000/],
  ['page_wait_for', { text: 'a', timeoutMs: 120_001 }, /from 0 to 120000/],
])('%s refuses %j', (name, sent, message) => {
  expect(() => parseArguments(browserTool(name), sent)).toThrow(
    expect.toSatisfy((error) => error.code === 'INVALID_ARGUMENT' && message.test(String(error))),
  );
});

test('a batch of too many steps is refused', () => {
  const steps = Array(101).fill({ tool: 'page_text' });
  expect(() => parseArguments(browserTool('page_batch'), { steps })).toThrow(/1 to 100 steps/);
});

test('deep nesting is refused without overflowing the stack', () => {
  const args = JSON.parse(`{"name":"x","args":${'{"a":'.repeat(100_000)}1${'}'.repeat(100_001)}`);
  expect(() => parseArguments(browserTool('page_tool_call'), args)).toThrow(
    expect.objectContaining({ code: 'TOO_LARGE' }),
  );
});

test.each([JSON.parse, String])(
  'a recursive schema does not follow deep nesting down, as a value or as text',
  (read) => {
    const tree = z.object({
      get a() {
        return tree.optional();
      },
    });
    const a = read(`${'{"a":'.repeat(100_000)}{}${'}'.repeat(100_000)}`);
    expect(() => parseArguments({ name: 'tree', input: tree }, { a })).toThrow('nest more than');
  },
);

test('any arguments are refused with a typed error, or parse to something that parses to itself', async () => {
  const key = fc.constantFrom('ref', 'selector', 'value', 'tabId', 'url', 'steps', 'args', 'x', '__proto__');
  const property = fc.property(
    fc.constantFrom(...browserTools),
    fc.dictionary(key, fc.jsonValue(), { maxKeys: 2 }),
    (tool, args) => {
      let parsed: unknown;
      try {
        parsed = parseArguments(tool, args);
      } catch (error) {
        expect(error).toBeInstanceOf(GenkanError);
        return;
      }
      expect(parseArguments(tool, parsed)).toEqual(parsed);
    },
  );
  await fc.assert(property, runs(1000));
});

test.each([
  ['example.com/a?b', 'https://example.com/a?b'],
  [' example.com:8443 ', 'https://example.com:8443/'],
  ['localhost:3000/x', 'http://localhost:3000/x'],
  ['127.0.0.1.example.com', 'https://127.0.0.1.example.com/'],
  ['HTTP://Example.com', 'http://example.com/'],
])('the address %j means %s', (typed, url) => {
  expect(parseWebUrl(typed).href).toBe(url);
});

test.each([
  'javascript:alert(1)',
  'file:///etc/passwd',
  'data:text/html,x',
  'blob:https://a.test/1',
  'chrome://settings',
  'about:blank',
  '/path',
  '\\\\server\\share',
  '',
])('the address %j is refused', (typed) => {
  expect(() => parseWebUrl(typed)).toThrow(/not an http/);
});
