import { ALL_SITES, SCREENS } from '../gate/screens.js';
import type { Tool } from '../gate/tool.js';
import { SANDBOX_CSP, SANDBOX_PAGE } from '../sandbox/protocol.js';
import { TAB_NEEDS } from '../tools/needs.js';

/** What the bridge needs whichever tools it serves. */
const BRIDGE_PERMISSIONS = [
  'alarms',
  'declarativeNetRequest',
  'nativeMessaging',
  'offscreen',
  'scripting',
  'storage',
  'tabGroups',
  'tabs',
  'webNavigation',
];

/** The oldest version of Chrome that the kit runs in. */
export const LEAST_CHROME = '140';

const ICONS = Object.fromEntries([16, 32, 48, 128].map((size) => [size, `icons/${size}.png`]));

/** The bundled service worker's file. */
export const WORKER_FILE = 'worker.js';

/** What a manifest is derived from. */
export interface ManifestOptions {
  name: string;
  /** One to four numbers with dots between. The default is `1.0.0`. */
  version?: string;
  description?: string;
  /** A public key in base64, which fixes the extension's id. Without one, the id depends on the folder. */
  key?: string;
  /** The tools that the worker passes to `createBridge`. The extension asks Chrome only for what they need. */
  tools: readonly Tool[];
}

/** Opening a page for a tool takes what watching a tab does: it may have to be reloaded, or be behind a dialog. */
function permissionsOf({ definition, permissions = [] }: Tool): readonly string[] {
  return definition.scope === 'page' ? [...TAB_NEEDS.permissions, ...permissions] : permissions;
}

/** The manifest for an extension that serves these tools. It holds no site access, and exposes nothing to web pages. */
export function buildManifest(options: ManifestOptions): chrome.runtime.ManifestV3 {
  const { name, version = '1.0.0', description, key, tools } = options;
  const permissions = new Set([...BRIDGE_PERMISSIONS, ...tools.flatMap(permissionsOf)]);
  return {
    manifest_version: 3,
    name,
    version,
    description,
    key,
    minimum_chrome_version: LEAST_CHROME,
    default_locale: 'en',
    icons: ICONS,
    background: { service_worker: WORKER_FILE, type: 'module' },
    action: { default_popup: SCREENS.popup, default_icon: ICONS },
    options_ui: { page: SCREENS.options, open_in_tab: true },
    commands: { stop: { suggested_key: { default: 'Alt+Shift+S' }, description: 'Stop all agents' } },
    permissions: [...permissions].sort() as chrome.runtime.ManifestPermission[],
    optional_host_permissions: [...ALL_SITES],
    // Left out, this would let every other extension message the worker.
    externally_connectable: { ids: [] },
    incognito: 'not_allowed',
    ...(tools.some((tool) => tool.sandbox) && {
      sandbox: { pages: [SANDBOX_PAGE] },
      content_security_policy: { sandbox: SANDBOX_CSP },
    }),
  };
}
