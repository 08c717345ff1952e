import type { Tool } from '../../gate/tool.js';

export const actingTools: readonly Tool[] = [];
