import { LIMITS } from '@genkan/core';

/**
 * Any value of a page, as JSON. Objects are lists of entries, so that their order and a key such as `__proto__` survive.
 * A `literal` is JavaScript for what JSON lacks, such as `NaN` or `12n`. A `note` stands in for what cannot be copied.
 */
export type Encoded =
  | null
  | boolean
  | number
  | string
  | ['array', Encoded[]]
  | ['object', [string, Encoded][]]
  | ['literal', string]
  | ['note', string];

/** How much of a value is copied. The rest is left out with a note. */
export interface Extent {
  values: number;
  depth: number;
  chars: number;
}

/** The usual extent, with room for this many values. */
export function extentOf(values: number = LIMITS.shownValues): Extent {
  return { values, depth: LIMITS.shownDepth, chars: LIMITS.shownChars };
}

/**
 * Encodes a value without ever throwing. It is sent into pages as source text, so it uses nothing from outside itself.
 * It never shortens a string, because half a secret could no longer be masked.
 */
export function encodeValue(root: unknown, extent: Extent): Encoded {
  const ancestors = new Set<object>();
  let valuesLeft = extent.values;
  let charsLeft = extent.chars;

  function describeNode(node: Node): string {
    if (node.nodeType !== 1) return node.nodeType === 3 ? `#text ${node.nodeValue}` : node.nodeName;
    const element = node as Element;
    const attributes = ['id', 'class', 'name', 'type'].filter((name) => element.hasAttribute(name));
    const text = element.textContent?.trim() ?? '';
    const start = [element.localName, ...attributes.map((name) => `${name}='${element.getAttribute(name)}'`)].join(' ');
    return `<${start}>${text.length > 200 ? '…' : text}`;
  }

  function take<Item, Result>(items: Iterable<Item>, each: (item: Item) => Result, rest: Result): Result[] {
    const results: Result[] = [];
    for (const item of items) {
      if (valuesLeft <= 0) return [...results, rest];
      results.push(each(item));
    }
    return results;
  }

  function encodeObject(value: object): Encoded {
    // Unlike `instanceof`, this also knows the objects of other frames.
    const kind = Object.prototype.toString.call(value).slice(8, -1);
    const more: Encoded = ['note', 'more'];
    if (kind === 'Error' || kind === 'DOMException') return ['note', String(value)];
    if (kind === 'RegExp') return ['note', String(value)];
    if (kind !== 'Object' && 'nodeType' in value) return ['note', describeNode(value as Node)];
    if (kind === 'Window' || kind === 'Promise' || kind === 'Generator' || kind === 'Location') {
      return kind === 'Location' ? String(value) : ['note', kind];
    }
    // Some old libraries give arrays a `toJSON` that returns text.
    if (Symbol.iterator in value && kind !== 'Object') {
      return ['array', take(value as Iterable<unknown>, (item) => encode(() => item), more)];
    }
    const fields = value as Record<string, unknown>;
    if (typeof fields.toJSON === 'function') return encode(() => (fields as { toJSON(): unknown }).toJSON());
    return [
      'object',
      take<string, [string, Encoded]>(Object.keys(fields), (key) => [key, encode(() => fields[key])], ['…', more]),
    ];
  }

  function encode(read: () => unknown): Encoded {
    valuesLeft--;
    try {
      const value = read();
      if (value === null || typeof value === 'boolean') return value;
      if (typeof value === 'string') {
        if (value.length > charsLeft) return ['note', `${value.length} characters`];
        charsLeft -= value.length;
        return value;
      }
      if (typeof value === 'number') {
        if (Object.is(value, -0)) return ['literal', '-0'];
        return Number.isFinite(value) ? value : ['literal', String(value)];
      }
      if (typeof value === 'bigint') return ['literal', `${value}n`];
      if (typeof value === 'function') return ['note', `Function ${value.name}`.trim()];
      if (typeof value !== 'object') return [value === undefined ? 'literal' : 'note', String(value)];
      if (ancestors.has(value)) return ['note', 'Circular'];
      if (ancestors.size >= extent.depth) return ['note', 'too deep'];
      ancestors.add(value);
      try {
        return encodeObject(value);
      } finally {
        ancestors.delete(value);
      }
    } catch {
      return ['note', 'unreadable'];
    }
  }

  return encode(() => root);
}
