import type { Engine } from '../engine.js';

export const createActMethods = (_engine: Engine) => ({});
