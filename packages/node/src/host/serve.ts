import { GenkanError } from '@genkan/core';
import { type FromExtension, type HostFrame, isToolEnabled, refusals } from '@genkan/core/protocol';
import { needsLabel } from '../trust/browsers.js';
import { isKnownExtension, type TrustState } from '../trust/record.js';
import type { Browser, HostContext, NativeHostOptions } from './context.js';
import { createControl } from './control.js';
import { createDoor } from './door.js';
import { createEnclave, labelOf } from './enclave.js';
import { createRouter, type Standing } from './router.js';
import { createStatusFile } from './status.js';

type Frame<Type extends FromExtension['type']> = Extract<FromExtension, { type: Type }>;

/** The host's work for a browser that has identified itself. */
export interface Service {
  receive(frame: Exclude<FromExtension, { type: 'enclave_challenge' }>): void;
  close(): Promise<void>;
}

export function serveBrowser(
  options: NativeHostOptions,
  send: HostContext['send'],
  extensionId: string,
  browser: Browser,
): Service {
  const { trust } = options;
  let label = browser.name;
  let status: Frame<'browser_status'> | undefined;
  let standing: Standing | undefined;
  let labelling = false;
  let closed = false;

  const context: HostContext = {
    trust,
    extensionId,
    send,
    audit: (event) => trust.audit.record({ surface: 'host', browser: label, ...event }),
  };
  const publish = createStatusFile(trust.home);
  const enclave = createEnclave(context, browser, () => refresh(true));
  const router = createRouter(context, refresh);
  const door = createDoor(context, router.attach);
  const control = createControl(context, { ...options, browser, router, door });

  function offer({ policy }: TrustState): HostFrame {
    const { enabled = [], custom = [] } = status?.tools ?? {};
    const tools = { enabled: enabled.filter((name) => isToolEnabled(policy, name)), custom };
    return { type: 'browser', id: browser.id, label, tools };
  }

  /** Without a key there is nothing to serve, and a write would bring back a home that was just uninstalled. */
  function noteBrowser(state: TrustState): void {
    if (!state.key || !isKnownExtension(state, extensionId) || !needsLabel(state, browser.id)) return;
    labelling = true;
    trust
      .restrict({ type: 'browser_seen', id: browser.id, extensionId, name: browser.name })
      .catch((error) => console.error(`genkan: this browser keeps its own name as its label: ${error}`))
      .finally(() => {
        labelling = false;
        refresh(true);
      });
  }

  /** The one place where the record takes effect. It runs for every frame from a broker, and on every change. */
  function refresh(force = false): Standing {
    const state = trust.read();
    if (standing && (closed || (!force && standing.state === state && standing.sequence !== undefined)))
      return standing;
    if (standing?.state !== state) noteBrowser(state);
    label = labelOf(state, browser);
    // Power goes before anything is signed, and comes only after the extension has been told.
    router.evict(state);
    enclave.update(state);
    standing = { state, sequence: status?.pinned ? enclave.sequence() : undefined };
    router.resume(standing, offer(state));
    const serving = status !== undefined && !state.killed && isKnownExtension(state, extensionId);
    // Brokers must not meet two browsers under one label.
    if (!serving || !labelling) void door.set(serving);
    publish(status && { id: browser.id, label, extensionId, pinned: status.pinned, userScripts: status.userScripts });
    return standing;
  }

  async function answer({ id, op, params }: Frame<'control'>): Promise<void> {
    try {
      const value = await control(op, params, refresh());
      refresh();
      send({ type: 'control_result', id, value });
    } catch (thrown) {
      send({ type: 'control_refusal', id, error: GenkanError.wrap(thrown).toJSON() });
    }
  }

  const unwatch = trust.watch(() => refresh());
  refresh();

  return {
    receive(frame) {
      switch (frame.type) {
        case 'browser_status':
          status = frame;
          refresh(true);
          break;
        case 'control':
          // The extension must learn that its person paired a client before it sees that client's calls.
          if (frame.op === 'presence_assert' || frame.op === 'presence_confirm')
            void router.holdBack(() => answer(frame));
          else void answer(frame);
          break;
        case 'audit_event': {
          const { type: _, ...event } = frame;
          if (isKnownExtension(trust.read(), extensionId)) context.audit({ ...event, surface: 'extension' });
          break;
        }
        default:
          // A reply can arrive between a kill and the watcher's report of it.
          refresh();
          router.flights.answer(frame);
      }
    },

    async close() {
      closed = true;
      unwatch();
      publish(undefined);
      router.close(refusals.connectionLost());
      await door.set(false);
    },
  };
}
