/** Reads JSON without rounding a long whole number, such as an id, to another one. It becomes a BigInt. */
export function parseExactly(text: string): unknown {
  return JSON.parse(text, (_key, value: unknown, context?: { source?: string }) => {
    const source = context?.source ?? '';
    return /^-?\d{16,100}$/.test(source) && !Number.isSafeInteger(value) ? BigInt(source) : value;
  });
}
