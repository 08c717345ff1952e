import { TAB_PERMISSIONS } from '../../tabs/tabs.js';
import { WATCH_SERVICES } from '../../tabs/watch.js';

/** What every acting tool needs of the extension. */
export const ACTING_NEEDS = { permissions: [...TAB_PERMISSIONS, 'scripting', 'debugger'], services: WATCH_SERVICES };
