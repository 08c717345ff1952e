import type { AuditRecord, ClientView, Language, Policy, Refusal } from '@genkan/core';
import type {
  ControlParams,
  ControlResults,
  HostState,
  PresenceAct,
  PresenceChallenge,
  PresenceOutcome,
} from '@genkan/core/protocol';
import type { SiteLevel } from '../kit.js';

/** The name of the port on which the worker pushes a `View`, at once and after every change. */
export const VIEW_PORT = 'genkan-view';

/** The name of the port by which the offscreen document notices that the worker has stopped. */
export const WAKE_PORT = 'genkan-wake';

/** The extension's own pages. The prompt is opened as `prompt.html#<id>`. */
export const SCREENS = {
  prompt: 'prompt.html',
  popup: 'popup.html',
  options: 'options.html',
  offscreen: 'offscreen.html',
} as const;

/** The host permissions that `allowAllSites` needs. */
export const ALL_SITES = ['http://*/*', 'https://*/*'];

/**
 * `allow` is Allow once, a site at `ask`, Pair, Accept or Done. `read` approves a site read-only, `grace` lifts this tab
 * for a while, `always` trusts the site, and `stop` engages the kill switch.
 */
export type Choice = 'allow' | 'read' | 'grace' | 'always' | 'deny' | 'stop';

/** What a prompt asks about. `ask` is the agent's own message, from `user_ask`. */
export type PromptKind = 'site' | 'action' | 'presence' | 'client' | 'policy' | 'ask';

/** One thing that the agent wants to do. All of it comes from an agent or a page, so it is shown as plain text. */
export interface PromptStep {
  tool: string;
  summary: string;
  origin?: string;
  target?: string;
  text?: string;
}

/** Grants that were made elsewhere, and that this browser has not accepted. */
export interface PendingGrants {
  /** Names exactly this content. Accepting any other is refused. */
  digest: string;
  /** The kill switch was released. */
  release: boolean;
  /** The relaxed fields, with their new values. */
  policy: Partial<Policy>;
  /** Host permissions to request from Chrome when accepting. */
  permissions: string[];
}

/** A prompt, as its window shows it. */
export interface PromptView {
  id: string;
  kind: PromptKind;
  choices: Choice[];
  client?: ClientView;
  /** The session's label. */
  session?: string;
  origin?: string;
  /** For `action` and `presence`; for `site`, the call that wants it; for `ask`, one step whose `text` is the message. */
  steps: PromptStep[];
  /** Allowing hands one of the person's own tabs to the agent. */
  handover?: boolean;
  /** The person must pick a file before allowing. */
  pickFile?: boolean;
  /** For `client`: the short code, while the host has not paired it either. */
  code?: string;
  /** For `policy`. */
  grants?: PendingGrants;
  /** Host permissions to request from Chrome, inside the click, for any choice but `deny` and `stop`. */
  permissions: string[];
  graceMs: number;
  /** When it is denied unanswered, in ms since the epoch. */
  expiresAt: number;
}

/** Where the connection to the host stands. */
export type HostStatus =
  | { state: 'connecting' }
  /** Chrome could not start the host, or it has gone. */
  | { state: 'missing'; message: string }
  | { state: 'error'; reason: string; message: string }
  /** The host proved a key that is not pinned. `replaces` means that another is, or that the pin was compromised. */
  | { state: 'unpinned'; keyId: string; replaces: boolean }
  /** The host sent something forged or replayed. Nothing is served until the person pins a key again. */
  | { state: 'compromised'; keyId: string | null }
  | { state: 'pinned'; keyId: string };

/** A session, as the popup shows it. */
export interface SessionView {
  id: string;
  label: string;
  client: ClientView;
  tabs: number[];
  /** The call in flight, or else the last one. */
  activity?: { tool: string; origin?: string; running: boolean; waiting: boolean };
}

/** Everything that the screens show. */
export interface View {
  browserId: string;
  host: HostStatus;
  killed: boolean;
  language: Language;
  /** This browser's label and passkeys, once the host is pinned. */
  profile: Pick<HostState, 'label' | 'passkeys'> | null;
  /** What this browser enforces. */
  policy: Policy;
  pending: PendingGrants | null;
  sites: { origin: string; level: SiteLevel }[];
  /** Paired on the host. One that this browser has not accepted is not served here. */
  clients: (ClientView & { accepted: boolean })[];
  sessions: SessionView[];
  prompts: PromptView[];
  /** Whether Chrome's "Allow User Scripts" is on, or `null` if this extension has no use for it. */
  userScripts: boolean | null;
}

/** The control requests that a screen may pass to the host as they are. */
export const SCREEN_CONTROLS = [
  'client_revoke',
  'enroll_finish',
  'browser_revoke',
  'browser_rename',
  'registration_status',
  'doctor_report',
  'policy_restrict',
  'policy_history',
  'audit_read',
] as const;

/** A WebAuthn assertion for a challenge, or none where its `options` were `null`. */
export interface PresenceAnswer {
  requestId: string;
  assertion?: object;
}

type Controls = { [Op in (typeof SCREEN_CONTROLS)[number]]: (params: ControlParams<Op>) => ControlResults[Op] };

/** What a screen can ask of the worker, with `chrome.runtime.sendMessage({ screen: name, params })`. */
export interface ScreenRequests extends Controls {
  /** Pins the key whose fingerprint the person compared. */
  pin(params: { keyId: string }): null;
  /** Drops the pin and has the host destroy its key. */
  unpin(params: object): null;
  /** Tries to reach the host again now. */
  reconnect(params: object): null;
  stop(params: object): null;
  presence_begin(params: { act: PresenceAct }): PresenceChallenge;
  presence_finish(params: PresenceAnswer): PresenceOutcome;
  /** Request the host permission first. `act` is the presence act `site_trust`; `null` forgets the site. */
  site_set(params: { origin: string; level: 'read' | 'ask' | null }): null;
  /** Request `pending.permissions` first. */
  grants_accept(params: { digest: string }): null;
  client_accept(params: { id: string }): null;
  take_back(params: { tabId: number }): null;
  lang_set(params: { language: Language }): null;
  /** The extension's own audit ring, oldest first. */
  ring_read(params: object): AuditRecord[];
  /** From that prompt's own window only. Gives the challenge that this choice needs, if any. */
  prompt_begin(params: { id: string; choice: Choice }): PresenceChallenge | null;
  /** From that prompt's own window only, which the worker then closes. `file.url` is a blob URL of that window. */
  prompt_answer(params: {
    id: string;
    choice: Choice;
    presence?: PresenceAnswer;
    file?: { name: string; url: string };
  }): null;
}

/** The worker's answer to a screen. */
export type ScreenReply<T> = { value: T } | { error: Refusal };
