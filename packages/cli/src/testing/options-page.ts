import { isDeepStrictEqual } from 'node:util';
import { originPattern, type Policy } from '@genkan/core';
import type { ScreenReply, ScreenRequests, View } from '@genkan/extension-kit';
import { waitForView } from './prompts.js';
import type { Screen } from './screen.js';

const asSet = (value: unknown): unknown => (Array.isArray(value) ? new Set(value) : value);

/** What a person does on the options page, by the requests that the page itself makes. */
export class OptionsPage {
  constructor(
    readonly screen: Screen,
    readonly consentTo: (patterns: readonly string[]) => Promise<void>,
  ) {}

  async request<Name extends keyof ScreenRequests>(
    name: Name,
    params: Parameters<ScreenRequests[Name]>[0],
  ): Promise<ReturnType<ScreenRequests[Name]>> {
    const reply: ScreenReply<ReturnType<ScreenRequests[Name]>> = await this.screen.evaluate(
      (message) => chrome.runtime.sendMessage(message),
      { screen: name, params },
    );
    if ('error' in reply) throw new Error(`${reply.error.code}: ${reply.error.message} ${reply.error.hint}`);
    return reply.value;
  }

  waitForView(what: string, passes: (view: View) => boolean | Promise<boolean>): Promise<View> {
    return waitForView(this.screen, what, passes);
  }

  /** Compares the fingerprint, and clicks Pin. */
  async pin(keyId: string): Promise<void> {
    await this.waitForView(
      'the host to offer its key',
      ({ host }) => host.state === 'unpinned' && host.keyId === keyId,
    );
    await this.screen.click('#pin');
    await this.waitForView('the pin', ({ host, profile }) => host.state === 'pinned' && profile !== null);
  }

  createPasskey(options: object): Promise<object> {
    return this.screen.evaluate(async (json) => {
      const publicKey = PublicKeyCredential.parseCreationOptionsFromJSON(json);
      return ((await navigator.credentials.create({ publicKey })) as PublicKeyCredential).toJSON();
    }, options as PublicKeyCredentialCreationOptionsJSON);
  }

  touchPasskey(options: object | null): Promise<object> {
    if (!options) throw new Error('The sandbox’s passkey has been revoked, so it can grant nothing more.');
    return this.screen.evaluate(async (json) => {
      const publicKey = PublicKeyCredential.parseRequestOptionsFromJSON(json);
      return ((await navigator.credentials.get({ publicKey })) as PublicKeyCredential).toJSON();
    }, options as PublicKeyCredentialRequestOptionsJSON);
  }

  async #allowOrigins(origins: string[]): Promise<void> {
    if (origins.length === 0) return;
    await this.consentTo(origins);
    await this.screen.evaluate((origins) => chrome.permissions.request({ origins }), origins);
  }

  async setSite(origin: string, level: 'read' | 'ask' | null): Promise<void> {
    if (level) await this.#allowOrigins([originPattern(origin)]);
    await this.request('site_set', { origin, level });
  }

  /** Accepts grants that were made outside the browser, until it enforces these fields. */
  async acceptPolicy(expected: Partial<Policy>): Promise<void> {
    const isEnforced = (policy: Policy): boolean =>
      Object.entries(expected).every(([field, value]) =>
        isDeepStrictEqual(asSet(policy[field as keyof Policy]), asSet(value)),
      );
    await this.waitForView(`the policy ${JSON.stringify(expected)}`, async ({ pending, policy }) => {
      if (!pending) return isEnforced(policy);
      await this.#allowOrigins(pending.permissions);
      await this.request('grants_accept', { digest: pending.digest });
      return false;
    });
  }

  async acceptClient(id: string): Promise<void> {
    await this.waitForView('the paired client', ({ clients }) => clients.some((client) => client.id === id));
    await this.request('client_accept', { id });
  }
}
