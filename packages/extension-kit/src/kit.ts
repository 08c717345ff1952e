import type { ClientView, Policy } from '@genkan/core';

/** How far the person trusts a site. */
export type SiteLevel = 'read' | 'ask' | 'act';

/** One agent's conversation. It owns tabs, logs and prompts. */
export interface Session {
  /** Unique in this browser, and the same after the worker restarts. */
  readonly id: string;
  readonly label: string;
  readonly client: ClientView;
  /** It was at work before this connection, so it may have had a tab that has been forgotten since. */
  readonly resumed?: boolean;
}

/** What services can react to. The bridge awaits every listener, so a revocation completes only once they have let go. */
export interface KitEvents {
  /** The session ended, or its client was revoked. Release all that it holds. */
  sessionClosed: [sessionId: string];
  /** The kill switch is on, or the host is no longer trusted. Every session has closed; release whatever is left. */
  halted: [];
  /** A site's level or the policy changed. Let go of whatever is no longer allowed. */
  trustChanged: [];
}

/** Something long-lived in the worker that tools share. One is created for each bridge, on first use. */
export type Service<T> = (kit: Kit) => T;

/** What the bridge offers to services and tools. */
export interface Kit {
  /** The bridge's one instance of a service. */
  use<T>(service: Service<T>): T;
  /** Resolves once the stored state is loaded. Until then no site is approved. */
  readonly ready: Promise<void>;
  /** The policy that this browser enforces now. */
  policy(): Policy;
  /** An origin's level now, or `undefined` if it is not approved. */
  levelOf(origin: string | undefined): SiteLevel | undefined;
  /** The approved origins, or `'all'` under `allowAllSites`. */
  approvedOrigins(): readonly string[] | 'all';
  /** Whether the host is pinned and the kill switch is off. */
  isLive(): boolean;
  /** Notes a value, such as a typed password, to be masked in every reply from now on. It is never written to disk. */
  keepSecret(value: string): void;
  /** The values noted so far. Mask with them before cutting or searching a text. */
  secrets(): readonly string[];
  on<E extends keyof KitEvents>(event: E, listener: (...args: KitEvents[E]) => void | Promise<void>): void;
}
