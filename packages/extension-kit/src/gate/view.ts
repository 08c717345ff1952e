import type { Runtime } from '../runtime.js';
import { tabsService } from '../tabs/tabs.js';
import type { View } from './screens.js';

/** Everything that the screens show, as it stands now. */
export function viewOf({ store, link, sites, grants, sessions, prompts, kit, userScripts }: Runtime): View {
  const { state } = store;
  const host = link.verified?.host;
  return {
    browserId: link.browserId,
    host: link.status,
    killed: state.killed,
    language: state.language,
    profile: host ? { label: host.label, passkeys: host.passkeys } : null,
    policy: state.policy,
    pending: grants.pending,
    sites: Object.entries(state.sites).map(([origin, level]) => ({ origin, level: sites.levelOf(origin) ?? level })),
    clients: host?.clients.map((client) => ({ ...client, accepted: state.clients.includes(client.id) })) ?? [],
    sessions: sessions.views((id) => kit.use(tabsService).ownedBy(id)),
    prompts: prompts.views(),
    userScripts: userScripts(),
  };
}
