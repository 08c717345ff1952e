import type { PresenceAct, PresenceChallenge, PresenceOutcome } from '@genkan/core/protocol';
import { type PublicKeyCredentialRequestOptionsJSON, startAuthentication } from '@simplewebauthn/browser';
import {
  type PresenceAnswer,
  type ScreenReply,
  type ScreenRequests,
  VIEW_PORT,
  type View,
} from '../../gate/screens.js';
import { COMMON } from '../text/common.js';
import type { Message } from '../text/translate.js';

const RECONNECT_MS = 250;

/** A failure that the screens can explain in the person's language. `message` is the browser's own detail, if any. */
export class ScreenError extends Error {
  constructor(
    readonly explanation: Message,
    detail = '',
  ) {
    super(detail);
  }
}

/** Calls `show` with the latest view, for as long as the page lives. Connecting again also wakes a stopped worker. */
export function watchView(show: (view: View) => void): void {
  const port = chrome.runtime.connect({ name: VIEW_PORT });
  let latest: View | undefined;
  // A screen that drew every view could fall behind for good, and hold up the prompts and Stop, which share its thread.
  port.onMessage.addListener((view: View) => {
    latest = view;
    void scheduler.postTask(() => view === latest && show(view));
  });
  port.onDisconnect.addListener(() => {
    void chrome.runtime.lastError;
    setTimeout(() => watchView(show), RECONNECT_MS);
  });
}

/** Asks the worker, and throws its refusal. */
export async function request<Name extends keyof ScreenRequests>(
  screen: Name,
  params: Parameters<ScreenRequests[Name]>[0],
): Promise<ReturnType<ScreenRequests[Name]>> {
  const reply: ScreenReply<ReturnType<ScreenRequests[Name]>> = await chrome.runtime.sendMessage({ screen, params });
  // The view that came ahead of the reply is drawn first.
  await scheduler.postTask(() => {});
  if ('error' in reply) throw new Error(`${reply.error.message} ${reply.error.hint}`);
  return reply.value;
}

/** Asks Chrome for host permissions. Call it before anything else is awaited, because it needs the click's gesture. */
export async function requestOrigins(origins: string[]): Promise<void> {
  if (origins.length > 0 && !(await chrome.permissions.request({ origins })))
    throw new ScreenError(COMMON.noPermission);
}

/** Answers a challenge. Only the host can let a click stand in, so a passkey that fails ends the attempt. */
export async function answerChallenge({ requestId, options }: PresenceChallenge): Promise<PresenceAnswer> {
  if (!options) return { requestId };
  try {
    const optionsJSON = options as PublicKeyCredentialRequestOptionsJSON;
    return { requestId, assertion: await startAuthentication({ optionsJSON }) };
  } catch (error) {
    throw new ScreenError(COMMON.noPresence, (error as Error).name);
  }
}

/** Has the host do something that needs the person's presence. */
export async function withPresence(act: PresenceAct): Promise<PresenceOutcome> {
  return request('presence_finish', await answerChallenge(await request('presence_begin', { act })));
}
