import { GenkanError, isWebOrigin, originPattern } from '@genkan/core';
import type { SiteLevel } from '../kit.js';
import type { StateStore } from '../state/store.js';
import { ALL_SITES } from './screens.js';

const isPermitted = (origins: string[]): Promise<boolean> => chrome.permissions.contains({ origins });

/** The allowlist. A site is on it only while the person's approval and Chrome's host permission both stand. */
export class Sites {
  readonly #store: StateStore;
  readonly #distrust: (origins: string[]) => Promise<void>;
  #allPermitted = false;

  /** `distrust` takes origins out of the policy's `trustedSites`. */
  constructor(store: StateStore, distrust: (origins: string[]) => Promise<void>) {
    this.#store = store;
    this.#distrust = distrust;
  }

  get allApproved(): boolean {
    return this.#allPermitted && this.#store.state.policy.allowAllSites;
  }

  levelOf(origin: string | undefined): SiteLevel | undefined {
    if (origin === undefined || !/^https?:\/\//.test(origin)) return undefined;
    const { sites, policy } = this.#store.state;
    const level = sites[origin] ?? (this.allApproved ? 'ask' : undefined);
    return level === 'ask' && policy.trustedSites.includes(origin) ? 'act' : level;
  }

  /** Approves a site below `act`, or with `null` forgets it. */
  async set(origin: string, level: 'read' | 'ask' | null): Promise<void> {
    if (!isWebOrigin(origin))
      throw new GenkanError(
        'INVALID_ARGUMENT',
        `${JSON.stringify(origin)} is not an origin.`,
        'Give one such as https://example.com.',
      );
    if (level === null) {
      await this.#forget([origin]);
      if (!this.#allPermitted) await chrome.permissions.remove({ origins: [originPattern(origin)] }).catch(() => false);
      return;
    }
    if (!(await isPermitted([originPattern(origin)]))) {
      throw new GenkanError(
        'SITE_NOT_ALLOWED',
        `Chrome has not given the extension access to ${origin}.`,
        "Choose Allow in Chrome's own prompt.",
      );
    }
    await Promise.all([
      this.#distrust([origin]),
      this.#store.update({ sites: { ...this.#store.state.sites, [origin]: level } }),
    ]);
  }

  /** Puts newly trusted sites on the list, as far as Chrome permits them. */
  async adopt(origins: readonly string[]): Promise<void> {
    const permitted = await this.#wherePermitted(origins, true);
    await this.#store.update({
      sites: { ...this.#store.state.sites, ...Object.fromEntries(permitted.map((origin) => [origin, 'ask'])) },
    });
  }

  /** Follows Chrome's own settings, where the person can withdraw access at any time. */
  async followChrome(): Promise<void> {
    const [all, withdrawn] = await Promise.all([
      isPermitted(ALL_SITES),
      this.#wherePermitted(Object.keys(this.#store.state.sites), false),
    ]);
    this.#allPermitted = all;
    await this.#forget(withdrawn);
  }

  async #wherePermitted(origins: readonly string[], wanted: boolean): Promise<string[]> {
    const permitted = await Promise.all(origins.map((origin) => isPermitted([originPattern(origin)])));
    return origins.filter((_, index) => permitted[index] === wanted);
  }

  async #forget(origins: string[]): Promise<void> {
    const sites = Object.fromEntries(
      Object.entries(this.#store.state.sites).filter(([origin]) => !origins.includes(origin)),
    );
    await Promise.all([this.#store.update({ sites }), this.#distrust(origins)]);
  }
}
