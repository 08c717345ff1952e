import { browserTools, GenkanError } from '@genkan/core';
import { type FromExtension, listTool, refusals } from '@genkan/core/protocol';
import { HostLink } from './connection/host-link.js';
import { createInbox } from './connection/inbox.js';
import { NativePort } from './connection/native-port.js';
import { Approvals } from './gate/approvals.js';
import { GrantDesk } from './gate/grants.js';
import { Pipeline } from './gate/pipeline.js';
import { type Prompt, PromptQueue } from './gate/prompt-queue.js';
import { PromptWindows } from './gate/prompt-windows.js';
import { Sessions } from './gate/sessions.js';
import { Sites } from './gate/sites.js';
import type { Tool } from './gate/tool.js';
import type { Kit, KitEvents } from './kit.js';
import { mayUseUserScripts } from './scripts/toggle.js';
import type { StateStore } from './state/store.js';

type AuditEvent = Omit<Extract<FromExtension, { type: 'audit_event' }>, 'type'>;

export interface RuntimeOptions {
  tools: ReadonlyMap<string, Tool>;
  store: StateStore;
  kit: Kit;
  emit<E extends keyof KitEvents>(event: E, ...args: KitEvents[E]): Promise<void>;
  /** Sends the screens the current view. */
  publish(): void;
}

const logFailure = (error: unknown): void => console.error('Genkan', error);

/** The parts of a running bridge, wired together. */
export class Runtime {
  readonly store: StateStore;
  readonly kit: Kit;
  readonly publish: () => void;
  readonly port: NativePort;
  readonly link: HostLink;
  readonly sites: Sites;
  readonly windows = new PromptWindows();
  readonly prompts: PromptQueue;
  readonly grants: GrantDesk;
  readonly approvals: Approvals;
  readonly sessions: Sessions;
  readonly pipeline: Pipeline;
  readonly #emit: RuntimeOptions['emit'];
  #trustSettled = Promise.resolve();
  /** What `refresh` last acted on. */
  readonly #seen = { halted: false, trust: '', status: '', badge: undefined as string | undefined };

  constructor({ tools, store, kit, emit, publish }: RuntimeOptions) {
    this.store = store;
    this.kit = kit;
    this.publish = publish;
    this.#emit = emit;
    const receive = createInbox(this);
    this.port = new NativePort({
      onFrame: (frame) => void receive(frame).catch(logFailure),
      onClose: (reason) => this.#disconnected(reason),
    });
    const { control } = this.port;
    this.link = new HostLink(store, this.port, chrome.runtime.id);
    this.sites = new Sites(store, (origins) => this.grants.distrust(origins));
    this.prompts = new PromptQueue(
      {
        show: (prompt) => {
          this.#auditPrompt('prompt_shown', prompt, prompt.request.view.kind);
          return this.windows.open(prompt.id);
        },
        hide: (prompt, { choice, auth }) => {
          this.#auditPrompt('prompt_answered', prompt, choice, auth);
          void this.windows.close(prompt.id);
        },
      },
      () => store.state.policy,
    );
    const { link, sites, prompts } = this;
    this.grants = new GrantDesk({ store, link, sites, prompts, control });
    this.approvals = new Approvals({ store, link, sites, prompts, control, grants: this.grants });
    this.sessions = new Sessions((id) => {
      this.approvals.endSession(id);
      return emit('sessionClosed', id);
    });
    this.pipeline = new Pipeline({
      tools,
      kit,
      store,
      link,
      prompts,
      control,
      approvals: this.approvals,
      trustSettled: () => this.#trustSettled,
      auditStep: ({ session, tool, trail }, outcome) =>
        this.port.send({
          type: 'audit_event',
          kind: 'step',
          client: session.client.name,
          tool: tools.has(tool) ? tool : undefined,
          outcome,
          ...trail,
        }),
    });
  }

  /** Records a decision in the ring and in the host's log. */
  audit(event: AuditEvent): void {
    this.store.note(event);
    this.port.send({ type: 'audit_event', ...event });
  }

  readonly userScripts = (): boolean | null =>
    chrome.runtime.getManifest().permissions?.includes('userScripts') ? mayUseUserScripts() : null;

  /** Brings everything into line with the state and the host. Resolves once whatever lost its right has been let go. */
  async refresh(): Promise<void> {
    const { state } = this.store;
    const seen = this.#seen;
    const work: Promise<void>[] = [];

    const halt = this.#haltReason();
    const wasHalted = seen.halted;
    seen.halted = halt !== undefined;
    if (halt && !wasHalted) {
      work.push(this.sessions.reset(halt).then(() => this.#emit('halted')));
      this.prompts.withdraw();
    }

    const paired = this.link.verified?.offer.clientIds;
    if (paired) work.push(this.sessions.closeAllBut(paired, refusals.revoked()));

    const trust = JSON.stringify([state.policy, state.sites, this.sites.allApproved, this.kit.isLive()]);
    if (trust !== seen.trust) {
      seen.trust = trust;
      this.#trustSettled = this.#emit('trustChanged');
    }
    work.push(this.#trustSettled);

    this.grants.offerPending();
    this.#sendStatus();
    this.#showBadge();
    this.publish();
    await Promise.all(work);
  }

  /** Why all work must end. A host that is merely restarting is no reason. */
  #haltReason(): GenkanError | undefined {
    if (!this.link.judged) return this.store.state.killed ? refusals.killed() : undefined;
    try {
      this.link.requireLive();
      return undefined;
    } catch (error) {
      return GenkanError.wrap(error);
    }
  }

  #sendStatus(): void {
    if (!this.link.judged) return;
    const enabled = this.pipeline.enabledTools().map(({ definition }) => definition);
    const custom = enabled.filter((definition) => !(browserTools as readonly unknown[]).includes(definition));
    const status = {
      pinned: this.link.isPinned,
      userScripts: this.userScripts(),
      tools: { enabled: enabled.map(({ name }) => name), custom: custom.map(listTool) },
    };
    const text = JSON.stringify(status);
    if (text !== this.#seen.status) this.port.send({ type: 'browser_status', ...status });
    this.#seen.status = text;
  }

  #showBadge(): void {
    const needsPerson = this.grants.pending !== null || !['pinned', 'connecting'].includes(this.link.status.state);
    const text = this.store.state.killed ? 'OFF' : needsPerson ? '!' : '';
    if (text !== this.#seen.badge) void chrome.action.setBadgeText({ text });
    this.#seen.badge = text;
  }

  #disconnected(reason: string): void {
    this.link.closed(reason);
    this.#seen.status = '';
    this.sessions.disconnect();
    this.prompts.withdraw();
    this.refresh().catch(logFailure);
  }

  #auditPrompt(kind: AuditEvent['kind'], { request: { view } }: Prompt, outcome: string, auth?: string): void {
    this.audit({ kind, client: view.client?.name, tool: view.steps[0]?.tool, origin: view.origin, outcome, auth });
    this.publish();
  }
}
