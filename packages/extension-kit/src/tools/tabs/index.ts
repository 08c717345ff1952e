import type { Tool } from '../../gate/tool.js';
import { userAsk } from './ask.js';
import { listBrowsers, tabClose, tabFocus, tabList } from './manage.js';
import { pageBack, pageForward, pageNavigate, pageReload, tabOpen } from './move.js';

/** The tools that list, open, move and close tabs, and the one that hands a tab to the person. */
export const tabTools: readonly Tool[] = [
  listBrowsers,
  tabList,
  tabOpen,
  tabFocus,
  tabClose,
  pageNavigate,
  pageBack,
  pageForward,
  pageReload,
  userAsk,
];
