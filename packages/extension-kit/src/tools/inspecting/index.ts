import type { Tool } from '../../gate/tool.js';
import { consoleGet } from './console.js';
import { cookieGet } from './cookies.js';
import { pageEval } from './eval.js';
import { networkGet } from './network.js';
import { storageGet } from './storage.js';

/** The tools that look behind a page: its logs, cookies and storage, and its own JavaScript. */
export const inspectingTools: readonly Tool[] = [consoleGet, networkGet, cookieGet, storageGet, pageEval];
