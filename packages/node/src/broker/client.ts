import { basename } from 'node:path';
import { LIMITS } from '@genkan/core';
import { findAncestor } from '../attest/ancestor.js';
import type { Identity } from '../attest/identity.js';
import type { BridgeLink } from '../bridge/dial.js';
import type { BridgeEndpoint } from '../bridge/endpoints.js';
import type { BrokerOptions } from './types.js';

/** Who a broker is to its hosts. Measuring and dialling load late, as a client that only lists tools needs neither. */
export interface Client {
  /** The client as a host will see it. */
  identity(): Promise<Identity>;
  /** `sessionLabel` is that of the broker's first session, if it has one yet. */
  dial(endpoint: BridgeEndpoint, sessionLabel: string | undefined): Promise<BridgeLink>;
}

function nameOf({ program }: Identity): string {
  const script = program?.script?.replace(/^(titled|module) |^(inline|command) .*| preloading \w+$/g, '');
  return basename(script || program?.path || 'agent');
}

export function createClient(home: string, options: Omit<BrokerOptions, 'tools'>): Client {
  const { name = process.env.GENKAN_CLIENT_NAME, token = process.env.GENKAN_CLIENT_TOKEN || undefined } = options;
  const ancestor = options.client === 'parent' ? findAncestor() : undefined;
  let parent: Promise<Identity> | undefined;
  let identity: Promise<Identity> | undefined;

  async function measureParent(): Promise<Identity> {
    const { attestAncestor, attestSelf } = await import('../attest/attest.js');
    // A parent that cannot be measured is still a client, which only a token can admit.
    return attestAncestor(ancestor, { home }).catch(async () => ({ ...(await attestSelf({ home })), program: null }));
  }

  function claim(): Promise<Identity> | undefined {
    if (options.client === 'parent') parent ??= measureParent();
    return parent;
  }

  async function measure(): Promise<Identity> {
    const { attestSelf } = await import('../attest/attest.js');
    const { clientOf } = await import('../attest/installed.js');
    return clientOf(await attestSelf({ home }), { client: await claim(), token }, home);
  }

  const client: Client = {
    identity() {
      identity ??= measure();
      return identity;
    },
    async dial(endpoint, sessionLabel) {
      const { dialBridge } = await import('../bridge/dial.js');
      // An MCP server labels its session with the name that its client gave, which says more than `cli.js`.
      const given = name || (options.client === 'parent' && sessionLabel);
      const label = (given || nameOf(await client.identity())).slice(0, LIMITS.labelChars);
      return dialBridge({ home, endpoint, name: label, token, client: await claim() });
    },
  };
  return client;
}
