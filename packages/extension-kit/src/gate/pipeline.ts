import { GenkanError, isWebOrigin, LIMITS } from '@genkan/core';
import { isToolEnabled, parseArguments, refusals } from '@genkan/core/protocol';
import type { HostLink } from '../connection/host-link.js';
import { pagesService } from '../frames/pages.js';
import type { Kit } from '../kit.js';
import type { StateStore } from '../state/store.js';
import { tabsService } from '../tabs/tabs.js';
import type { Approvals } from './approvals.js';
import type { Call } from './call.js';
import { decide, effectOf, type Gate } from './decide.js';
import { releaseOutput } from './egress.js';
import type { PromptQueue } from './prompt-queue.js';
import { contextOf, freeze, type Inspected, type Located, questionFor, requestKey, stepOf } from './request.js';
import { callStep } from './step.js';
import type { Control, RunContext, Step, Tool, UploadContext } from './tool.js';

interface Parts {
  tools: ReadonlyMap<string, Tool>;
  kit: Kit;
  store: StateStore;
  link: HostLink;
  approvals: Approvals;
  prompts: PromptQueue;
  control: Control;
  /** Resolves once every service has caught up with the last change of sites or policy. */
  trustSettled(): Promise<void>;
  /** Records a call that another call made. */
  auditStep(call: Call, outcome: string): void;
}

const takenBack = (): GenkanError =>
  new GenkanError(
    'USER_DENIED',
    'The person took back what allowed this call, so nothing was done.',
    'Repeat it to ask them.',
  );

/**
 * The one way by which a tool comes to run: parse and freeze, host pin, kill switch, client, policy, tab ownership,
 * origin, confirmation or presence, check again, run, validate, mask.
 */
export class Pipeline {
  readonly #parts: Parts;
  /** The last action queued in each tab. Actions take turns, so that each reply shows only what its own caused. */
  readonly #turns = new Map<number, Promise<unknown>>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  enabledTools(): Tool[] {
    return [...this.#parts.tools.values()].filter(({ definition }) =>
      isToolEnabled(this.#parts.store.state.policy, definition.name),
    );
  }

  /** Resolves with the masked output. */
  async run(call: Call, args: unknown): Promise<unknown> {
    const { link, store, approvals, prompts } = this.#parts;
    const { tool, input } = this.#parse(call.tool, args);
    return call.within(tool.definition.timeoutMs ?? LIMITS.callMs, async () => {
      link.requireLive();
      if (!store.state.clients.includes(call.session.client.id)) await approvals.requireClient(call);
      this.#requireStanding(call, tool);
      const request = await this.#inspect(await this.#locate(call, tool, input));
      call.trail.origin = request.intent.destination ?? request.origin;
      for (const origin of [request.intent.origin, request.intent.destination])
        if (origin !== undefined) await this.#requireSite(call, request, origin);

      const gate = this.#gateOf(call, request);
      if (gate === 'free') {
        if (!prompts.isEmpty) prompts.forgetAnswer(requestKey(request));
        call.trail.auth = this.#freeBecause(call, request);
        return this.#execute(call, request, gate);
      }
      call.trail.auth =
        gate === 'confirm' && !request.intent.pickFile ? call.ahead.get(requestKey(request))?.pop() : undefined;
      if (call.trail.auth) return this.#execute(call, request, gate);

      const { prompt, answer } = await approvals.confirm(call, questionFor([request], gate));
      call.trail.auth = answer.auth;
      const approved = prompt.request.view.kind === 'presence' ? 'presence' : 'confirm';
      prompt.run ??= this.#checkAgain(call, request).then((again) => this.#execute(call, again, approved, answer.file));
      return prompt.run;
    });
  }

  #parse(name: string, args: unknown): { tool: Tool; input: unknown } {
    const tool = this.#parts.tools.get(name);
    if (!tool) throw refusals.unknownTool(name);
    return { tool, input: freeze(parseArguments(tool.definition, args)) };
  }

  /** The checks that concern no page. They are synchronous, so they can stand right before an act. */
  #requireStanding(call: Call, { definition }: Tool): void {
    const { link, store } = this.#parts;
    call.signal.throwIfAborted();
    link.requireLive();
    if (!store.state.clients.includes(call.session.client.id)) throw refusals.revoked();
    if (!isToolEnabled(store.state.policy, definition.name)) throw refusals.toolDisabled(definition.name);
  }

  /** Finds the tab and, for a page tool, gates its origin and opens its document. */
  async #locate(
    call: Call,
    tool: Tool,
    input: unknown,
    tabId: number | undefined = (input as { tabId?: number }).tabId,
  ): Promise<Located> {
    const { kit, approvals, control } = this.#parts;
    const { scope, name } = tool.definition;
    const { session, signal } = call;
    const tab = scope === 'browser' ? undefined : await kit.use(tabsService).resolve(session, tabId);
    if (tab && scope === 'page') {
      call.trail.origin = tab.origin;
      if (!tab.origin)
        throw new GenkanError(
          'SITE_NOT_ALLOWED',
          `Tab ${tab.id} is not on an http(s) page.`,
          'Open one with page_navigate.',
        );
      if (!kit.levelOf(tab.origin)) {
        await this.#requireSite(call, { tool, input, intent: {} }, tab.origin);
        // The tab may have moved while the person was deciding.
        return this.#locate(call, tool, input, tab.id);
      }
    }
    const page = tab && scope === 'page' ? await kit.use(pagesService).open(tab, signal, session) : undefined;
    const context = contextOf(
      name,
      { tab, page },
      {
        input,
        signal,
        session,
        kit,
        levelOf: (origin) => approvals.levelFor(session.id, tab?.id, origin),
        openUpload: (path) => control('upload_open', { call: call.id, path }),
        readUpload: async (offset) => (await control('upload_read', { call: call.id, offset })).data,
      },
    );
    return { tool, input, tab, page, context };
  }

  async #inspect(located: Located): Promise<Inspected> {
    const { tool, context, tab } = located;
    const intent = (await tool.inspect?.(context)) ?? {};
    return {
      ...located,
      intent,
      effect: effectOf(tool.definition, intent.effect),
      origin: intent.origin ?? tab?.origin,
    };
  }

  async #requireSite(call: Call, wanted: Pick<Inspected, 'tool' | 'input' | 'intent'>, origin: string): Promise<void> {
    if (!this.#parts.kit.levelOf(origin) && isWebOrigin(origin))
      await this.#parts.approvals.requireSite(call, origin, stepOf({ ...wanted, origin }));
    this.#requireApproved(origin);
  }

  #requireApproved(origin: string | undefined): void {
    if (origin !== undefined && !this.#parts.kit.levelOf(origin)) {
      throw new GenkanError(
        'SITE_NOT_ALLOWED',
        `${origin} is not allowed.`,
        "Ask the person to allow it on the extension's options page.",
      );
    }
  }

  #requireOrigins({ page, tab, intent }: Inspected): void {
    for (const origin of [page && tab?.origin, intent.origin, intent.destination]) this.#requireApproved(origin);
  }

  #gateOf(call: Call, { tool, effect, origin, tab, intent }: Inspected): Exclude<Gate, 'refuse'> {
    const { approvals, store, kit } = this.#parts;
    if (tab && effect !== 'read') kit.use(tabsService).requireUnlent(tab.id);
    const level = approvals.levelFor(call.session.id, tab?.id, origin);
    const personsTab = tab !== undefined && kit.use(tabsService).ownerOf(tab.id) !== call.session.id;
    const gate = decide({ tool: tool.definition.name, effect, level, personsTab, policy: store.state.policy });
    if (gate === 'refuse') {
      throw new GenkanError(
        'SITE_NOT_ALLOWED',
        `The person allows only reading on ${origin}.`,
        "Ask them to raise the site's level in the extension's popup.",
      );
    }
    return gate === 'free' && intent.pickFile ? 'confirm' : gate;
  }

  #freeBecause(call: Call, { origin, tab, intent }: Inspected): string | undefined {
    const site = intent.destination ?? origin;
    const level = this.#parts.kit.levelOf(site);
    return (
      level && (level === this.#parts.approvals.levelFor(call.session.id, tab?.id, site) ? `site:${level}` : 'grace')
    );
  }

  /** Looks again after the person has answered. What runs is what they were shown, or nothing. */
  async #checkAgain(call: Call, shown: Inspected): Promise<Inspected> {
    const changed = new GenkanError(
      'STALE_REF',
      'The page or the target changed while the person was deciding, so nothing was done.',
      'Take a new snapshot and ask again.',
    );
    this.#requireStanding(call, shown.tool);
    if (
      shown.tab &&
      (await this.#parts.kit.use(tabsService).resolve(call.session, shown.tab.id)).origin !== shown.tab.origin
    )
      throw changed;
    const now = await this.#inspect(await this.#locate(call, shown.tool, shown.input, shown.tab?.id));
    if (requestKey(now) !== requestKey(shown)) throw changed;
    if (shown.tab?.owned && !now.tab?.owned) throw takenBack();
    return now;
  }

  async #execute(call: Call, request: Inspected, passed: Exclude<Gate, 'refuse'>, file?: File): Promise<unknown> {
    const { kit, store } = this.#parts;
    const { tool, tab, page, effect } = request;
    const act = async (): Promise<unknown> => {
      await this.#parts.trustSettled();
      if (tab && !tab.owned && passed !== 'free') await kit.use(tabsService).claim(call.session, tab.id);
      this.#requireStanding(call, tool);
      this.#requireOrigins(request);
      const gate = this.#gateOf(call, request);
      if (gate !== 'free' && gate !== passed && passed !== 'presence') throw takenBack();
      if (gate !== 'free' && tab && kit.use(tabsService).ownerOf(tab.id) !== call.session.id) throw takenBack();
      return tool.run(this.#runContext(call, request, file));
    };
    const raw = await (tab && page && effect !== 'read' ? this.#inTurn(tab.id, call, act) : act());
    this.#requireStanding(call, tool);
    if (effect === 'read') this.#requireOrigins(request);
    return releaseOutput(tool.definition, raw, store.state.policy, kit.secrets());
  }

  #inTurn(tabId: number, call: Call, act: () => Promise<unknown>): Promise<unknown> {
    const before = this.#turns.get(tabId);
    const result = before ? before.then(() => call.race(act())) : call.race(act());
    const turn: Promise<unknown> = result
      .catch(() => undefined)
      .then(() => this.#turns.get(tabId) === turn && this.#turns.delete(tabId));
    this.#turns.set(tabId, turn);
    return result;
  }

  #runContext(
    call: Call,
    { context, intent, tab }: Inspected,
    file: File | undefined,
  ): RunContext<unknown, unknown> & UploadContext {
    return Object.assign(context, {
      plan: intent.plan,
      file,
      toolNames: () => this.enabledTools().map(({ definition }) => definition.name),
      call: (step: Step, signal?: AbortSignal) =>
        callStep({ ...this.#parts, run: (inner, args) => this.run(inner, args) }, call, step, signal),
      confirmAhead: (steps: readonly Step[]) => this.#confirmAhead(call, steps),
      askPerson: ((message, hooks) =>
        this.#parts.approvals.askPerson(call, message, tab, hooks)) satisfies RunContext['askPerson'],
    });
  }

  async #confirmAhead(call: Call, steps: readonly Step[]): Promise<void> {
    const requests: Inspected[] = [];
    // A step that is malformed stops the batch before anything runs.
    for (const { tool, input } of steps.map((step) => this.#parse(step.tool, step.args))) {
      // After a step that may move or change the tab, no target can be resolved yet.
      if (tool.definition.scope !== 'page') break;
      if (tool.definition.risk === 'read' || tool.definition.risk === 'critical') continue;
      this.#requireStanding(call, tool);
      const located = await this.#locate(call, tool, input);
      try {
        const request = await this.#inspect(located);
        this.#requireOrigins(request);
        if (this.#gateOf(call, request) === 'confirm' && !request.intent.pickFile) requests.push(request);
      } catch {
        // This step meets the same refusal in its own turn, unless an earlier one mends the cause.
      }
    }
    if (requests.length === 0) return;
    const { prompt, answer } = await this.#parts.approvals.confirm(call, questionFor(requests, 'confirm'));
    if (prompt.run)
      throw new GenkanError(
        'USER_DENIED',
        'An identical batch has used this approval.',
        'Look at the page before you repeat it.',
      );
    prompt.run = Promise.resolve();
    for (const key of requests.map(requestKey))
      call.ahead.set(key, [...(call.ahead.get(key) ?? []), answer.auth ?? 'confirm_window']);
  }
}
