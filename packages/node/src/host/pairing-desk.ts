import { GenkanError, LIMITS } from '@genkan/core';
import { refusals } from '@genkan/core/protocol';
import { anchorFor, anchorId, describeApplicant } from '../attest/anchor.js';
import type { BridgeConnection } from '../bridge/connection.js';
import { openPairing, type PendingPairing } from '../trust/pairing.js';
import type { CallFrame } from './calls.js';
import type { HostContext } from './context.js';

/** A code in a hint has at least this long to live: an older request is filed again. */
const CODE_MARGIN_MS = 10 * 60_000;

/** Where the calls of unpaired clients wait while the person is asked. */
export interface PairingDesk {
  /** Holds a call, and asks the person unless they are being asked already. */
  hold(connection: BridgeConnection, call: CallFrame): void;
  isWaiting(connection: BridgeConnection): boolean;
  /** Takes a connection's held calls, or those that `only` picks, which leaves the prompt open. */
  take(connection: BridgeConnection, only?: (call: CallFrame) => boolean): CallFrame[];
  /** The request that the person was shown. It comes from memory, because a file could have been swapped since. */
  shown(code: string): PendingPairing;
  decline(code: string): void;
}

interface Waiter {
  pairing: PendingPairing;
  held: Map<CallFrame, NodeJS.Timeout>;
}

const byCode = (code: string): string => `The person can also approve it in a terminal: genkan pair-client ${code}`;

export function createPairingDesk(
  { trust, send, audit }: HostContext,
  refuse: (connection: BridgeConnection, call: CallFrame, error: GenkanError) => void,
): PairingDesk {
  const waiters = new Map<BridgeConnection, Waiter>();
  const open = (): PendingPairing[] => [...waiters.values()].map(({ pairing }) => pairing);

  function ask(connection: BridgeConnection): PendingPairing {
    const anchor = anchorFor(connection.identity);
    const asked = open().find((pairing) => anchorId(pairing.anchor) === anchorId(anchor));
    if (asked && asked.expires - Date.now() > CODE_MARGIN_MS) return asked;
    const filed = openPairing(trust.home, connection.name.trim() || 'unnamed client', anchor, asked?.code);
    if (asked) return Object.assign(asked, { expires: filed.expires });
    const client = describeApplicant(connection.identity, filed.name);
    send({ type: 'pair_request', code: filed.code, client });
    audit({ kind: 'pair_request', client: client.name, detail: `${client.grade} ${client.program}` });
    return filed;
  }

  function take(connection: BridgeConnection, only?: (call: CallFrame) => boolean): CallFrame[] {
    const waiter = waiters.get(connection);
    if (!waiter) return [];
    const calls = [...waiter.held.keys()].filter((call) => only?.(call) ?? true);
    for (const call of calls) {
      clearTimeout(waiter.held.get(call));
      waiter.held.delete(call);
    }
    if (only) return calls;
    waiters.delete(connection);
    const { code } = waiter.pairing;
    if (!open().some((pairing) => pairing.code === code)) send({ type: 'pair_closed', code });
    return calls;
  }

  return {
    take,
    isWaiting: (connection) => waiters.has(connection),

    hold(connection, call) {
      const held: Waiter['held'] = waiters.get(connection)?.held ?? new Map();
      const pairing = ask(connection);
      waiters.set(connection, { pairing, held });
      if (held.size >= LIMITS.heldCalls) {
        throw new GenkanError(
          'RATE_LIMITED',
          `${LIMITS.heldCalls} calls are waiting for this client to be paired.`,
          byCode(pairing.code),
        );
      }
      const giveUp = (): void => {
        held.delete(call);
        const { code, message, hint } = refusals.pending();
        refuse(connection, call, new GenkanError(code, message, `${hint} ${byCode(pairing.code)}`));
      };
      held.set(call, setTimeout(giveUp, LIMITS.approvalWaitMs));
      connection.send({ type: 'waiting', id: call.id, prompt: 'client' });
    },

    shown(code) {
      const pairing = open().find((candidate) => candidate.code === code);
      if (pairing) return pairing;
      throw new GenkanError('INVALID_ARGUMENT', 'That client is not waiting any more.', 'Let it make another call.');
    },

    decline(code) {
      const error = new GenkanError('CLIENT_NOT_PAIRED', 'The person did not pair this client.', byCode(code));
      for (const [connection, { pairing }] of waiters) {
        if (pairing.code === code) for (const call of take(connection)) refuse(connection, call, error);
      }
    },
  };
}
