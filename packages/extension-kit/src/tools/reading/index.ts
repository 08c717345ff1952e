import { browserTool } from '@genkan/core';
import { implement, type Tool } from '../../gate/tool.js';
import { TAB_NEEDS } from '../needs.js';
import { readWhole } from './document.js';
import { pageFind } from './find.js';
import { paged } from './paging.js';
import { pageSnapshotPrecise } from './precise.js';
import { pageScreenshot } from './screenshot.js';
import { pageWaitFor } from './wait.js';

const pageSnapshot = implement(
  browserTool('page_snapshot'),
  ({ page, input: { ref, selector, controlsOnly, ...budget } }) =>
    paged(page, budget, () => readWhole(page, { format: 'snapshot', ref, selector, controlsOnly })),
  TAB_NEEDS,
);

const pageText = implement(
  browserTool('page_text'),
  ({ page, input: { ref, selector, ...budget } }) =>
    paged(page, budget, () => readWhole(page, { format: 'markdown', ref, selector })),
  TAB_NEEDS,
);

/** The tools that read a page. */
export const readingTools: readonly Tool[] = [
  pageSnapshot,
  pageSnapshotPrecise,
  pageFind,
  pageText,
  pageScreenshot,
  pageWaitFor,
];
