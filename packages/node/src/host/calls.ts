import { GenkanError, LIMITS } from '@genkan/core';
import { type BrokerFrame, type FromExtension, isDeeperThan } from '@genkan/core/protocol';
import type { BridgeConnection } from '../bridge/connection.js';
import type { HostContext } from './context.js';

/** A call as a broker sent it. */
export type CallFrame = Extract<BrokerFrame, { type: 'call' }>;

/** What the extension says about a call. */
export type CallReply = Extract<FromExtension, { type: 'result' | 'refusal' | 'waiting' }>;

/** A call that the extension is working on. */
export interface Flight {
  /** The id on the native wire. No broker sees it, so none can name another's call. */
  readonly id: number;
  readonly call: CallFrame;
  readonly connection: BridgeConnection;
  readonly client: string;
  /** Frees what the call holds. It runs when the call ends, however it ends. */
  release?(): void;
}

/** The calls in flight. Each ends exactly once, with one answer and one line in the audit log. */
export interface Flights {
  /** Forwards a call that has been admitted. */
  start(origin: Omit<Flight, 'id'>, session: string, sequence: number): void;
  get(id: number): Flight | undefined;
  /** A connection's calls, by the ids that it gave them. */
  of(connection: BridgeConnection): ReadonlyMap<number, Flight>;
  answer(reply: CallReply): void;
  /** Ends a call here, and tells the extension to stop it. */
  abort(flight: Flight, error: GenkanError): void;
}

export function createFlights({ send, audit }: HostContext): Flights {
  const byId = new Map<number, Flight>();
  const byConnection = new WeakMap<BridgeConnection, Map<number, Flight>>();
  let lastId = 0;

  function of(connection: BridgeConnection): Map<number, Flight> {
    const own = byConnection.get(connection) ?? new Map();
    byConnection.set(connection, own);
    return own;
  }

  function end(flight: Flight, outcome: string, trail?: { origin?: string; auth?: string }): void {
    byId.delete(flight.id);
    of(flight.connection).delete(flight.call.id);
    flight.release?.();
    const { client, call } = flight;
    audit({ kind: 'call', client, tool: call.tool, origin: trail?.origin, outcome, auth: trail?.auth });
  }

  return {
    of,
    get: (id) => byId.get(id),

    start(origin, session, sequence) {
      const { call, connection } = origin;
      if (isDeeperThan(LIMITS.valueDepth, call.args)) {
        throw new GenkanError('TOO_LARGE', `The arguments nest deeper than ${LIMITS.valueDepth}.`, 'Flatten them.');
      }
      const flight = { ...origin, id: ++lastId };
      send({ type: 'call', id: flight.id, session, tool: call.tool, args: call.args, sequence });
      byId.set(flight.id, flight);
      of(connection).set(call.id, flight);
    },

    answer(reply) {
      const flight = byId.get(reply.id);
      if (!flight) return;
      const { connection } = flight;
      const { id } = flight.call;
      if (reply.type === 'waiting') {
        connection.send({ type: 'waiting', id, prompt: reply.prompt });
      } else if (reply.type === 'refusal') {
        end(flight, reply.error.code, reply);
        connection.send({ type: 'refusal', id, error: reply.error });
      } else {
        end(flight, 'ok', reply);
        connection.send({ type: 'result', id, output: reply.output });
      }
    },

    abort(flight, error) {
      send({ type: 'cancel', id: flight.id });
      end(flight, error.code);
      flight.connection.send({ type: 'refusal', id: flight.call.id, error: error.toJSON() });
    },
  };
}
