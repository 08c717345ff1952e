import { z } from 'zod';
import { GenkanError } from '../errors.js';
import { LIMITS } from '../limits.js';
import type { ToolDefinition } from './define.js';

type Schema = z.core.$ZodType;

const isRecord = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

function parseJsonOrKeep(value: unknown): unknown {
  if (typeof value !== 'string') return value;
  let parsed: unknown;
  try {
    parsed = JSON.parse(value);
  } catch {
    return value;
  }
  return requireShallow(parsed);
}

/** Past 15 digits, or where it prints with an exponent, a number may no longer be what its sender wrote. */
function asWritten(value: number | boolean): string {
  const text = String(value);
  const isExact = Number.isSafeInteger(value) || (!/\de/.test(text) && text.replace(/^[-0.]+|\./g, '').length <= 15);
  if (isExact) return text;
  throw new GenkanError(
    'INVALID_ARGUMENT',
    'A text was sent as a number with more digits than JSON keeps.',
    'Send it as a string, in quotes.',
  );
}

function coerceFields(shape: Readonly<Record<string, Schema>>, value: unknown): unknown {
  if (!isRecord(value)) return value;
  const entries = Object.entries(value).flatMap(([key, item]): [string, unknown][] => {
    const field = Object.hasOwn(shape, key) ? shape[key] : undefined;
    if (item === undefined || (item === null && !(field && z.safeParse(field, null).success))) return [];
    return [[key, field ? coerce(field, item) : item]];
  });
  return Object.fromEntries(entries);
}

/** Mends the types that models get wrong, only where the schema leaves one reading. */
function coerce(schema: Schema, value: unknown): unknown {
  const { def } = (schema as z.core.$ZodTypes)._zod;
  switch (def.type) {
    case 'optional':
    case 'nullable':
    case 'default':
      return coerce(def.innerType, value);
    case 'pipe':
      return coerce(def.in, value);
    case 'union': {
      if (z.safeParse(schema, value).success) return value;
      return (
        def.options.map((option) => coerce(option, value)).find((mended) => z.safeParse(schema, mended).success) ??
        value
      );
    }
    case 'string':
      return typeof value === 'number' || typeof value === 'boolean' ? asWritten(value) : value;
    case 'number':
    case 'record':
      return parseJsonOrKeep(value);
    case 'boolean':
      return typeof value === 'string' ? parseJsonOrKeep(value.toLowerCase()) : value;
    case 'enum':
      return (
        Object.values(def.entries).find(
          (entry) => typeof value === 'string' && String(entry).toLowerCase() === value.toLowerCase(),
        ) ?? value
      );
    case 'array': {
      const list = parseJsonOrKeep(value);
      return (Array.isArray(list) ? list : [value]).map((item) => coerce(def.element, item));
    }
    case 'object':
      return coerceFields(def.shape, parseJsonOrKeep(value));
    default:
      return value;
  }
}

/** Whether a JSON value nests more than `depth` deep. It looks no deeper than that itself. */
export function isDeeperThan(depth: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return depth === 0 || Object.values(value).some((item) => isDeeperThan(depth - 1, item));
}

function requireShallow(value: unknown): unknown {
  if (!isDeeperThan(LIMITS.valueDepth, value)) return value;
  throw new GenkanError(
    'TOO_LARGE',
    `The arguments nest more than ${LIMITS.valueDepth} deep.`,
    'Send a flatter value.',
  );
}

/**
 * Checks a call's arguments, accepting them as models send them: a number or boolean as a string, `null` for omitted.
 * @throws `INVALID_ARGUMENT`, naming each wrong argument.
 */
export function parseArguments<Input extends z.ZodObject>(
  tool: Pick<ToolDefinition<string, Input>, 'name' | 'input'>,
  args: unknown,
): z.output<Input> {
  // Before, as a recursive schema would follow the value down; and after, as JSON in a string has been unpacked.
  const coerced = requireShallow(coerce(tool.input, requireShallow(args ?? {})));
  const parsed = tool.input.safeParse(coerced);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues
    .slice(0, 5)
    .map(({ path, message }) => `${path.length ? `${path.join('.')}: ` : ''}${message}`.slice(0, 200));
  const names = Object.keys(tool.input.shape).join(', ');
  throw new GenkanError('INVALID_ARGUMENT', `${faults.join('; ')}.`, `${tool.name} takes ${names || 'no arguments'}.`);
}
