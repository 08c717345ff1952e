export { MASK, maskText, maskValue } from './mask.js';
