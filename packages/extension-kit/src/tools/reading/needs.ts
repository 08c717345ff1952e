import { debuggerService } from '../../debugger/debugger.js';
import { pagesService } from '../../frames/index.js';
import { TAB_PERMISSIONS } from '../../tabs/tabs.js';

/** What every reading tool needs of the extension. */
export const READING_NEEDS = {
  permissions: [...TAB_PERMISSIONS, 'scripting', 'debugger'],
  services: [pagesService, debuggerService],
};
