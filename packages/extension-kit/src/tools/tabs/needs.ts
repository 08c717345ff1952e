import { TAB_PERMISSIONS } from '../../tabs/tabs.js';
import { WATCH_SERVICES } from '../../tabs/watch.js';

/** What a tool that watches a tab, or uses the debugger on one, needs of the manifest and the worker. */
export const tabNeeds = { permissions: [...TAB_PERMISSIONS, 'debugger', 'scripting'], services: WATCH_SERVICES };
