import { GenkanError, type HealthCheck } from '@genkan/core';
import {
  type ControlOp,
  type ControlParams,
  type ControlResults,
  controlParams,
  refusals,
} from '@genkan/core/protocol';
import { createHostVerifier } from '../presence/verifier.js';
import { parseChange, type Restriction } from '../trust/changes.js';
import { isKnownExtension } from '../trust/record.js';
import type { ChangeSource } from '../trust/store.js';
import type { Browser, HostContext, NativeHostOptions } from './context.js';
import type { Door } from './door.js';
import { labelOf } from './enclave.js';
import { createPresenceActs } from './presence-acts.js';
import type { Router, Standing } from './router.js';
import { createUploads } from './uploads.js';

type Handlers = { [Op in ControlOp]: (params: ControlParams<Op>) => ControlResults[Op] | Promise<ControlResults[Op]> };

interface Parts extends Pick<NativeHostOptions, 'health' | 'registration'> {
  browser: Browser;
  router: Router;
  door: Door;
}

/** Answers one control request, or throws its refusal. */
export type Control = (op: string, params: unknown, standing: Standing) => Promise<unknown>;

/** Whether a request is served. Before pairing, a browser can only stop things and ask what is wrong. */
function isServed(op: ControlOp, { pinned, known }: { pinned: boolean; known: boolean }): boolean {
  if (op === 'kill_engage' || op === 'doctor_report' || op === 'registration_status') return true;
  return known && (pinned || op === 'enclave_revoke');
}

export function createControl(context: HostContext, parts: Parts): Control {
  const { trust, extensionId } = context;
  const { browser, router, door, health, registration } = parts;
  const source = (): ChangeSource => ({ surface: 'extension', browser: labelOf(trust.read(), browser) });
  const verifier = createHostVerifier({ trust, browser: browser.id, extensionId }, 'extension');
  const acts = createPresenceActs(context, { verifier, desk: router.desk, registration, source });
  const uploads = createUploads(trust, router.flights);

  async function restrict(change: Restriction): Promise<null> {
    await trust.restrict(change, source());
    return null;
  }

  async function doctor(): Promise<HealthCheck[]> {
    const checks = (await health?.()) ?? [];
    const failure = door.failure();
    return failure
      ? [...checks, { name: 'Bridge', status: 'fail', detail: failure.message, cure: failure.hint }]
      : checks;
  }

  const handlers: Handlers = {
    enclave_revoke: () => restrict({ type: 'key_revoke' }),
    kill_engage: () => restrict({ type: 'kill' }),
    client_revoke: ({ id }) => restrict({ type: 'client_revoke', id }),
    client_decline({ code }) {
      router.desk.decline(code);
      return null;
    },
    presence_begin: ({ act }) => acts.begin(act),
    presence_assert: ({ requestId, assertion }) => acts.finish(requestId, assertion),
    presence_confirm: ({ requestId }) => acts.finish(requestId),
    enroll_finish: ({ response }) => verifier.finishEnrolment(response).then(() => null),
    browser_revoke: () => restrict({ type: 'browser_revoke', id: browser.id }),
    browser_rename: ({ label }) => restrict({ type: 'browser_rename', id: browser.id, label }),
    registration_status: () => registration?.status() ?? [],
    doctor_report: doctor,
    policy_restrict: ({ patch }) => restrict({ type: 'policy_restrict', patch }),
    policy_history: () => trust.history(),
    lang_set: ({ language }) => restrict({ type: 'lang_set', language }),
    audit_read: ({ limit }) => trust.audit.read(limit),
    upload_open: ({ call, path }) => uploads.open(call, path),
    upload_read: ({ call, offset }) => uploads.read(call, offset),
  };

  return async (name, params, { state, sequence }) => {
    if (!Object.hasOwn(handlers, name)) {
      const message = `The host has no request named ${JSON.stringify(name)}.`;
      throw new GenkanError('PROTOCOL_MISMATCH', message, 'Update Genkan and its extension to the same version.');
    }
    const op = name as ControlOp;
    if (!isServed(op, { pinned: sequence !== undefined, known: isKnownExtension(state, extensionId) })) {
      throw state.damage ?? refusals.notPinned();
    }
    return handlers[op](parseChange<unknown>(controlParams[op], params) as never);
  };
}
