import { GenkanError, LIMITS } from '@genkan/core';
import { type BrokerFrame, type HostFrame, isToolEnabled, refusals } from '@genkan/core/protocol';
import { imageChanged } from '../attest/anchor.js';
import type { BridgeConnection } from '../bridge/connection.js';
import { findClient, killRefusal } from '../trust/admit.js';
import type { PairedClient, TrustState } from '../trust/record.js';
import { type CallFrame, createFlights, type Flights } from './calls.js';
import type { HostContext } from './context.js';
import { createPairingDesk, type PairingDesk } from './pairing-desk.js';
import { createSessions, type Sessions } from './sessions.js';

/** How things stand, with the extension already told. */
export interface Standing {
  state: TrustState;
  /** The state that the extension has, or `undefined` unless it has pinned the key that this connection proved. */
  sequence: number | undefined;
}

/** Admits brokers, and carries their calls to the extension. */
export interface Router {
  flights: Flights;
  desk: PairingDesk;
  attach(connection: BridgeConnection): void;
  /** Cuts off whoever `state` no longer admits. */
  evict(state: TrustState): void;
  /** Serves whoever was waiting, and keeps brokers told what this browser is. */
  resume(standing: Standing, browser: HostFrame): void;
  /** Keeps the calls that wait for a pairing held until `work` is done. */
  holdBack(work: () => Promise<void>): Promise<void>;
  /** Ends every connection. */
  close(error: GenkanError): void;
}

interface Peer {
  connection: BridgeConnection;
  sessions: Sessions;
  client?: PairedClient;
  /** Whether it takes one of the places that `maxClients` counts. */
  seated: boolean;
  /** The last `browser` frame that it was sent, as JSON. */
  told?: string;
}

/** @param refresh - Reads the record, and calls `evict` and `resume` if anything has changed. */
export function createRouter(context: HostContext, refresh: (force?: boolean) => Standing): Router {
  const { audit } = context;
  const peers = new Set<Peer>();
  const owners = new Map<string, Sessions>();
  const flights = createFlights(context);
  const desk = createPairingDesk(context, refuse);
  let heldBack = 0;

  function refuse(connection: BridgeConnection, call: CallFrame, error: GenkanError, client = connection.name): void {
    audit({ kind: 'call', client, tool: call.tool, outcome: error.code });
    connection.send({ type: 'refusal', id: call.id, error: error.toJSON() });
  }

  function endCalls({ connection }: Peer, error: GenkanError, only?: (call: CallFrame) => boolean): void {
    for (const call of desk.take(connection, only)) refuse(connection, call, error);
    for (const flight of flights.of(connection).values()) {
      if (only?.(flight.call) ?? true) flights.abort(flight, error);
    }
  }

  function drop(peer: Peer, error: GenkanError): void {
    if (!peers.delete(peer)) return;
    peer.connection.close(error);
    endCalls(peer, error);
    peer.sessions.closeAll();
  }

  /** Gives a paired client a place if there is one, and tells the extension of its sessions. */
  function seat(peer: Peer, client: PairedClient, state: TrustState): boolean {
    if (!peer.seated) {
      if ([...peers].filter(({ seated }) => seated).length >= state.maxClients) return false;
      peer.seated = true;
      const detail = imageChanged(client.anchor, peer.connection.identity) ? 'image_changed' : undefined;
      audit({ kind: 'client_admitted', client: client.name, outcome: 'ok', auth: client.grade, detail });
    }
    peer.sessions.announce(client.id);
    return true;
  }

  function route(peer: Peer, call: CallFrame, { state, sequence }: Standing): void {
    const { connection, client } = peer;
    try {
      if (sequence === undefined) throw refusals.notPinned();
      if (!client || desk.isWaiting(connection)) {
        desk.hold(connection, call);
        return;
      }
      if (!isToolEnabled(state.policy, call.tool)) throw refusals.toolDisabled(call.tool);
      if (!seat(peer, client, state)) {
        const hint = 'Close another agent, or ask the person to raise the limit on clients.';
        throw new GenkanError('RATE_LIMITED', `This browser is serving ${state.maxClients} clients already.`, hint);
      }
      const inFlight = flights.of(connection);
      if (inFlight.size >= LIMITS.callsInFlightPerClient) {
        throw new GenkanError('RATE_LIMITED', `${inFlight.size} calls are in flight.`, 'Wait for some to finish.');
      }
      if (inFlight.has(call.id)) {
        throw new GenkanError('INVALID_ARGUMENT', `Call ${call.id} is in flight.`, 'Give each call its own id.');
      }
      flights.start({ call, connection, client: client.name }, peer.sessions.wireName(call.session), sequence);
    } catch (thrown) {
      refuse(connection, call, GenkanError.wrap(thrown), client?.name);
    }
  }

  function receive(peer: Peer, frame: BrokerFrame): void {
    const standing = refresh();
    if (!peers.has(peer)) return;
    switch (frame.type) {
      case 'call':
        route(peer, frame, standing);
        break;
      case 'cancel':
        endCalls(peer, refusals.cancelled(), ({ id }) => id === frame.id);
        break;
      case 'session_close':
        endCalls(peer, refusals.cancelled(), ({ session }) => session === frame.session);
        peer.sessions.close(frame.session);
        break;
      case 'session_open':
        try {
          peer.sessions.open(frame.session, frame.label, frame.resumed);
          if (peer.client && standing.sequence !== undefined && !desk.isWaiting(peer.connection)) {
            seat(peer, peer.client, standing.state);
          }
        } catch (thrown) {
          peer.connection.send({ type: 'fault', error: GenkanError.wrap(thrown).toJSON() });
        }
    }
  }

  function resumePeer(peer: Peer, standing: Standing): void {
    const { connection } = peer;
    if (standing.sequence === undefined) {
      endCalls(peer, refusals.notPinned());
      peer.sessions.forget();
    } else if (peer.client && heldBack === 0) {
      for (const call of desk.take(connection)) {
        connection.send({ type: 'waiting', id: call.id, prompt: null });
        route(peer, call, standing);
      }
    }
  }

  return {
    flights,
    desk,

    attach(connection) {
      if (peers.size >= refresh().state.maxClients + LIMITS.spareConnections) {
        audit({ kind: 'peer_refused', client: connection.name, outcome: 'RATE_LIMITED' });
        connection.close(
          new GenkanError('RATE_LIMITED', `${peers.size} clients are connected.`, 'Close some of them.'),
        );
        return;
      }
      const peer: Peer = { connection, sessions: createSessions(context, owners), seated: false };
      peers.add(peer);
      connection.onClose(() => drop(peer, refusals.connectionLost()));
      refresh(true);
      connection.onFrame((frame) => receive(peer, frame));
    },

    evict(state) {
      const killed = killRefusal(state);
      for (const peer of peers) {
        const { client, connection } = peer;
        peer.client = client
          ? state.clients.find(({ id }) => id === client.id)
          : findClient(state, connection.identity);
        const error = killed ?? (client && !peer.client ? refusals.revoked() : undefined);
        if (!error) continue;
        drop(peer, error);
        audit({ kind: 'client_dropped', client: client?.name ?? connection.name, outcome: error.code });
      }
    },

    resume(standing, browser) {
      const json = JSON.stringify(browser);
      for (const peer of peers) {
        if (peer.told !== json) peer.connection.send(browser);
        peer.told = json;
        resumePeer(peer, standing);
      }
    },

    async holdBack(work) {
      heldBack++;
      try {
        await work();
      } finally {
        heldBack--;
        refresh(true);
      }
    },

    close(error) {
      for (const peer of peers) drop(peer, error);
    },
  };
}
