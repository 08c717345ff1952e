import { browserTool, browserTools } from '@genkan/core';
import { parseArguments } from '@genkan/core/protocol';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { describeTools } from './describe.js';

function objectsIn(schema: unknown): Record<string, unknown>[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const own = [(schema as { type?: unknown }).type].flat().includes('object')
    ? [schema as Record<string, unknown>]
    : [];
  return [...own, ...Object.values(schema).flatMap(objectsIn)];
}

test('for OpenAI, every object is closed and every property required', () => {
  const objects = objectsIn(describeTools(browserTools, 'openai'));
  expect(objects.length).toBeGreaterThan(browserTools.length);
  for (const { properties, required, additionalProperties } of objects) {
    expect([required, additionalProperties]).toEqual([Object.keys(properties as object), false]);
  }
});

test('what a strict schema makes a model send is understood', () => {
  const batch = browserTool('page_batch');
  const sent = {
    steps: [
      { tool: 'page_click', args: '{"ref":"@1"}' },
      { tool: 'page_text', args: null },
    ],
    tabId: null,
  };
  z.fromJSONSchema(describeTools([batch], 'openai')[0].function.parameters as never).parse(sent);
  expect(parseArguments(batch, sent)).toEqual({
    steps: [{ tool: 'page_click', args: { ref: '@1' } }, { tool: 'page_text' }],
  });
});

test('for Anthropic, the schema is input_schema', () => {
  expect(describeTools([browserTool('tab_close')], 'anthropic')).toMatchObject([
    { name: 'tab_close', input_schema: { type: 'object', required: ['tabId'] } },
  ]);
});
