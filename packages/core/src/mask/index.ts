export { MASK, maskText, maskValue, secretSpans } from './mask.js';
export { isSecretKey } from './shapes.js';
export type { Span } from './span.js';
