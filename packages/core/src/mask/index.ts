export { MASK, maskText, maskValue, secretSpans } from './mask.js';
export type { Span } from './span.js';
