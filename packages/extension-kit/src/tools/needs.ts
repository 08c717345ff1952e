import { TAB_PERMISSIONS } from '../tabs/tabs.js';
import { WATCH_SERVICES } from '../tabs/watch.js';

/** What a tool that reads, watches or acts in a tab needs of the manifest and the worker. */
export const TAB_NEEDS = { permissions: [...TAB_PERMISSIONS, 'scripting', 'debugger'], services: WATCH_SERVICES };
