import { GenkanError, LIMITS } from '@genkan/core';
import type { Kit } from '../kit.js';
import { createQueue } from '../tabs/queue.js';
import { admit, notApproved, staleWrapper } from './admit.js';
import { Binding, post } from './binding.js';
import type { PageScript } from './define.js';
import { refusalOf } from './grants.js';
import { type FromPage, parseFromPage, SCRIPT_PORT } from './protocol.js';
import { register, registrationsFor } from './registration.js';
import { ScriptStore, type Write } from './store.js';
import { mayUseUserScripts } from './toggle.js';

const keyOf = (documentId: string, name: string): string => `${documentId} ${name}`;

const halted = (): GenkanError =>
  new GenkanError('BRIDGE_KILLED', 'Genkan has been stopped.', 'Reload the page once the person has released it.');

/** Keeps an extension's page scripts registered on the approved sites, and serves their documents. */
export class PageScripts {
  readonly #kit: Kit;
  readonly #stores: Promise<ScriptStore[]>;
  readonly #bindings = new Map<string, Binding>();
  readonly #inTurn = createQueue();
  /** Resolved and replaced whenever the bridge's standing changes, or a binding is issued. */
  #change = Promise.withResolvers<void>();
  #nextSync: Promise<void> | undefined;
  #isHalted = false;

  constructor(kit: Kit, scripts: readonly PageScript[]) {
    this.#kit = kit;
    this.#stores = Promise.all(scripts.map((script) => ScriptStore.open(script)));
    chrome.runtime.onUserScriptConnect?.addListener((port) => port.name === SCRIPT_PORT && this.#accept(port));
    kit.on('halted', () => {
      this.#isHalted = true;
      return this.#review();
    });
    kit.on('trustChanged', () => {
      if (kit.isLive()) this.#isHalted = false;
      return this.#review();
    });
  }

  /** A script's binding in a document. One that is starting, or reconnecting, is given a moment. */
  async find(documentId: string, name: string, wait: boolean): Promise<Binding | undefined> {
    const key = keyOf(documentId, name);
    if (wait && !this.#bindings.has(key)) {
      const late = new Promise<true>((resolve) => setTimeout(resolve, LIMITS.pageScriptStartMs, true));
      while (!this.#bindings.has(key)) if (await Promise.race([this.#change.promise, late])) break;
    }
    return this.#bindings.get(key);
  }

  /** Resolves once Chrome holds wrappers as fresh as this moment. Calls that overlap share one update. */
  sync(): Promise<void> {
    this.#nextSync ??= this.#inTurn(async () => {
      this.#nextSync = undefined;
      const [stores] = await Promise.all([this.#stores, this.#kit.ready]);
      if (!mayUseUserScripts()) return;
      const approved = this.#isHalted ? [] : this.#kit.approvedOrigins();
      // While the host is only reconnecting, what is registered stays, so that no document misses its start.
      const wanted = stores.flatMap((store) => registrationsFor(store, approved));
      await register(wanted, this.#kit.isLive());
    });
    return this.#nextSync;
  }

  #review(): Promise<void> {
    for (const binding of this.#bindings.values()) {
      const { origin } = binding.identity;
      if (this.#isHalted) this.#release(binding, halted());
      else if (!this.#kit.levelOf(origin)) this.#release(binding, notApproved(origin));
      else binding.review();
    }
    this.#announce();
    return this.sync();
  }

  #announce(): void {
    this.#change.resolve();
    this.#change = Promise.withResolvers();
  }

  #release(binding: Binding, refusal?: GenkanError): void {
    const key = keyOf(binding.identity.documentId, binding.identity.script.name);
    if (this.#bindings.get(key) === binding) this.#bindings.delete(key);
    binding.close(refusal);
  }

  #accept(port: chrome.runtime.Port): void {
    let binding: Binding | undefined;
    let isGreeted = false;
    let isOpen = true;

    const greet = async (hello: FromPage | undefined): Promise<void> => {
      const stores = await this.#stores;
      while (isOpen && !this.#isHalted && !this.#kit.isLive()) await this.#change.promise;
      if (!isOpen) return;
      if (this.#isHalted) throw halted();
      const store = stores.find(({ script }) => hello?.type === 'hello' && script.name === hello.script);
      if (hello?.type !== 'hello' || !store) throw staleWrapper();
      const identity = admit(hello, port.sender ?? {}, store, this.#kit.levelOf);
      binding = new Binding(identity, {
        port,
        refusalOf: (use) => refusalOf(store.script, use, this.#kit.levelOf),
        write: (change) => this.#write(store, change),
      });
      this.#issue(binding, store);
    };

    port.onMessage.addListener((text: unknown) => {
      const message = parseFromPage(text);
      if (isGreeted) return void (message && binding?.receive(message));
      isGreeted = true;
      greet(message).catch((error: unknown) => {
        post(port, { type: 'refused', ...GenkanError.wrap(error).toJSON() });
        port.disconnect();
      });
    });
    port.onDisconnect.addListener(() => {
      void chrome.runtime.lastError;
      isOpen = false;
      if (binding) this.#release(binding);
    });
  }

  #issue(binding: Binding, store: ScriptStore): void {
    const { script, documentId } = binding.identity;
    const key = keyOf(documentId, script.name);
    const earlier = this.#bindings.get(key);
    if (earlier) this.#release(earlier, staleWrapper());
    this.#bindings.set(key, binding);
    binding.send({ type: 'bound', handle: binding.handle, values: this.#mayRead(script) ? store.entries() : [] });
    this.#announce();
  }

  #mayRead(script: PageScript): boolean {
    return !refusalOf(script, { api: 'read' }, this.#kit.levelOf);
  }

  async #write(store: ScriptStore, change: Write): Promise<void> {
    const { key, value } = change;
    await store.write(change, () => {
      for (const binding of this.#bindings.values()) {
        if (binding.identity.script === store.script) binding.send({ type: 'changed', key, value });
      }
    });
    // The write stands even if this fails: a document with an old snapshot catches up when it is bound.
    await this.sync().catch((error: unknown) => console.error('Genkan: a page script was not refreshed', error));
  }
}
