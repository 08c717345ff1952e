import type { Tool } from '../gate/tool.js';
import { actingTools } from './acting/index.js';
import { batchTool } from './batch.js';
import { inspectingTools } from './inspecting/index.js';
import { readingTools } from './reading/index.js';
import { tabTools } from './tabs/index.js';

/** Every standard tool but those of page scripts and the sandbox, which have their own entries. */
export const standardTools: readonly Tool[] = [
  ...tabTools,
  ...readingTools,
  ...actingTools,
  ...inspectingTools,
  batchTool,
];
