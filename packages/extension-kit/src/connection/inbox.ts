import { GenkanError } from '@genkan/core';
import { refusals } from '@genkan/core/protocol';
import { Call } from '../gate/call.js';
import { releaseError } from '../gate/egress.js';
import type { Runtime } from '../runtime.js';
import type { Inbound } from './native-port.js';

type CallFrame = Extract<Inbound, { type: 'call' }>;

async function serveCall(runtime: Runtime, { id, session: sessionId, tool, args, sequence }: CallFrame): Promise<void> {
  const { link, port, sessions, pipeline, kit } = runtime;
  let call: Call | undefined;
  const send: typeof port.send = (frame) => {
    // A later host may have given this id to another call.
    if (!call || sessions.isInFlight(call)) port.send(frame);
  };
  try {
    if (link.requireLive().host.sequence !== sequence) {
      throw new GenkanError(
        'PROTOCOL_MISMATCH',
        'The host admitted this call under a state that it did not push.',
        'Run `genkan doctor`.',
      );
    }
    const session = sessions.get(sessionId);
    if (!session) throw refusals.revoked();
    call = new Call(id, session, tool, (prompt) => send({ type: 'waiting', id, prompt }));
    sessions.begin(call);
    runtime.publish();
    send({ type: 'result', id, output: (await pipeline.run(call, args)) ?? null, ...call.trail });
  } catch (thrown) {
    send({ type: 'refusal', id, error: releaseError(thrown, kit.secrets()), ...call?.trail });
  } finally {
    if (call) sessions.end(call);
    runtime.publish();
  }
}

/**
 * The one ordered inbox. Each frame takes effect before the next is looked at, so a call can never overtake the push
 * that forbids it.
 */
export function createInbox(runtime: Runtime): (frame: Inbound) => Promise<void> {
  /** Client ids by pairing code. */
  const pairing = new Map<string, string>();
  return async (frame) => {
    const { link, sessions, approvals } = runtime;
    switch (frame.type) {
      case 'call':
        return serveCall(runtime, frame);
      case 'cancel':
        return sessions.cancel(frame.id);
      case 'session_open': {
        const client = link.verified?.host.clients.find(({ id }) => id === frame.clientId);
        if (client && frame.session.startsWith(client.id))
          sessions.open({ id: frame.session, label: frame.label, client, resumed: frame.resumed });
        return runtime.refresh();
      }
      case 'session_close':
        await sessions.close(frame.session);
        return runtime.refresh();
      case 'pair_request':
        link.requireLive();
        pairing.set(frame.code, frame.client.id);
        return approvals.offerPairing(frame.client, frame.code).finally(() => pairing.delete(frame.code));
      case 'pair_closed':
        return approvals.closePairing(frame.code, pairing.get(frame.code));
      default:
        await Promise.all([link.receive(frame), runtime.refresh()]);
    }
  };
}
