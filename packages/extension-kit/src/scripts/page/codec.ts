/** Turns a script's values into text and back. */
export interface Codec {
  /**
   * Copies own enumerable data, and leaves out functions and symbols as JSON does.
   * @param lossy - Writes a note in place of a cycle, or of what is too deep, rather than throwing.
   * @throws `RangeError` once the text passes the limit.
   */
  encode(value: unknown, lossy?: boolean): string;
  /** @throws on any text that is not well formed. */
  decode(text: string): unknown;
}

/**
 * The lenient codec. It is sent into pages as source text and, unlike `encodeValue`, stays there while the page runs. So
 * it captures its built-ins first, and then uses no method, iterator or setter that the page could replace.
 */
export function createCodec(limits: { valueDepth: number; messageChars: number }): Codec {
  const { parse, stringify } = JSON;
  const { keys, getPrototypeOf, defineProperty, is, prototype: plain } = Object;
  const { isArray } = Array;
  const { apply } = Reflect;
  const { isFinite: isFiniteNumber } = Number;
  const toBigInt = BigInt;
  const Malformed = TypeError;
  const TooLarge = RangeError;
  const maps = Map.prototype;
  const sets = Set.prototype;
  const eachOfMap = maps.forEach;
  const eachOfSet = sets.forEach;

  type Ancestors = { value: object; up: Ancestors } | undefined;
  type Fields = Record<string, unknown>;
  const isData = (value: unknown): boolean => typeof value !== 'function' && typeof value !== 'symbol';

  function writePrimitive(value: unknown): string {
    if (value === undefined) return '["undefined"]';
    if (typeof value === 'bigint') return `["bigint","${value}"]`;
    if (is(value, -0)) return '["number","-0"]';
    if (typeof value === 'number' && !isFiniteNumber(value)) return `["number","${value}"]`;
    return isData(value) ? stringify(value) : 'null';
  }

  function encode(root: unknown, lossy = false): string {
    let text = '';
    const put = (part: string): void => {
      text += part;
      if (text.length > limits.messageChars) throw new TooLarge(`It is over ${limits.messageChars} characters.`);
    };

    function write(value: unknown, up: Ancestors, depth: number): void {
      if (typeof value !== 'object' || value === null) return void put(writePrimitive(value));
      let fault = depth >= limits.valueDepth ? 'too deep' : '';
      for (let ancestor = up; ancestor; ancestor = ancestor.up) if (ancestor.value === value) fault = 'circular';
      if (fault && !lossy) throw new Malformed(`It is ${fault}.`);
      if (fault) return void put(`"[${fault}]"`);

      const item = (inner: unknown): void => {
        put(',');
        write(inner, { value, up }, depth + 1);
      };
      const kind = getPrototypeOf(value);
      if (isArray(value) || kind === maps || kind === sets) {
        put('["array"');
        if (isArray(value)) for (let index = 0; index < value.length; index++) item(value[index]);
        else if (kind === sets) apply(eachOfSet, value, [item]);
        else apply(eachOfMap, value, [(inner: unknown, key: unknown) => item([key, inner])]);
        return void put(']');
      }
      // A class may say how it is written, as Date does. What a page adds to every object may not.
      const toJSON = kind === plain ? undefined : (value as Fields).toJSON;
      if (typeof toJSON === 'function' && toJSON !== (plain as Fields).toJSON) {
        return void write(apply(toJSON, value, []), { value, up }, depth + 1);
      }
      put('["object"');
      const names = keys(value);
      for (let index = 0; index < names.length; index++) {
        const inner = (value as Fields)[names[index] as string];
        if (!isData(inner)) continue;
        item(names[index]);
        item(inner);
      }
      put(']');
    }

    write(root, undefined, 0);
    return text;
  }

  function read(node: unknown, depth: number): unknown {
    if (typeof node !== 'object' || node === null) return node;
    const tag = isArray(node) && node.length > 0 ? node[0] : undefined;
    const parts = node as unknown[];
    if (tag === 'undefined') return undefined;
    if (parts.length === 2 && typeof parts[1] === 'string') {
      if (tag === 'number') return +parts[1];
      if (tag === 'bigint') return toBigInt(parts[1]);
    }
    const isList = tag === 'array';
    if (depth >= limits.valueDepth || !(isList || (tag === 'object' && parts.length % 2 === 1))) {
      throw new Malformed('The value is malformed.');
    }
    const result = isList ? [] : {};
    for (let index = 1; index < parts.length; index++) {
      const key = isList ? `${index - 1}` : parts[index++];
      if (typeof key !== 'string') throw new Malformed('The value is malformed.');
      // Defined, not assigned, so that `__proto__` is a key like any other and no inherited setter runs.
      const value = read(parts[index], depth + 1);
      const property = { __proto__: null, value, writable: true, enumerable: true, configurable: true };
      defineProperty(result, key, property);
    }
    return result;
  }

  return { encode, decode: (text) => read(parse(text), 0) };
}
