/** Chrome has these, and TypeScript's library does not know them yet. */
type Bytes = Uint8Array<ArrayBuffer> & { toBase64(): string };

export const fromBase64 = (text: string): Bytes =>
  (Uint8Array as unknown as { fromBase64(text: string): Bytes }).fromBase64(text);

export const toBase64 = (buffer: ArrayBuffer): string => (new Uint8Array(buffer) as Bytes).toBase64();
