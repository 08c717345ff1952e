import type { Kit, Session } from '../kit.js';

/** A tab that a session may use. */
export interface Tab {
  readonly id: number;
  /** The committed address. It is page content until `origin` has passed the gate. */
  readonly url: string;
  /** `undefined` unless the address is http(s). */
  readonly origin: string | undefined;
  /** Whether the session owns it. Otherwise it is the person's. */
  readonly owned: boolean;
}

/** Which session owns which tab. It survives a restart of the worker. */
export interface Tabs {
  /**
   * The tab that a call means, which becomes the session's current tab. With no id and no current tab, the person's
   * active tab, once. A discarded tab is not reloaded here, because its origin has not been gated yet.
   * @throws `TAB_NOT_FOUND` or `TAB_OWNED`.
   */
  resolve(session: Session, tabId: number | undefined): Promise<Tab>;
  /** The person handed this tab to the session. */
  claim(session: Session, tabId: number): Promise<void>;
  /** The person takes this tab back. */
  release(tabId: number): Promise<void>;
  ownerOf(tabId: number): string | undefined;
  ownedBy(sessionId: string): number[];
}

export declare function tabsService(kit: Kit): Tabs;
