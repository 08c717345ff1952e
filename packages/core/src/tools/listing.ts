import { z } from 'zod';
import { LIMITS } from '../limits.js';
import type { ListedTool } from '../wire/calls.js';
import type { ToolDefinition } from './define.js';

/** Keywords that cost a model tokens on every turn and teach it nothing. A refusal explains them when it matters. */
function trim({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
  const rest = jsonSchema.additionalProperties;
  if (rest === false || (typeof rest === 'object' && Object.keys(rest).length === 0))
    delete jsonSchema.additionalProperties;
  delete jsonSchema.propertyNames;
}

/** A tool as it is listed to clients, with its input as compact JSON Schema. */
export function listTool({ name, description, input, risk, timeoutMs = LIMITS.callMs }: ToolDefinition): ListedTool {
  const { $schema: _, ...inputSchema } = z.toJSONSchema(input, { io: 'input', override: trim });
  return { name, description, inputSchema, risk, timeoutMs };
}
