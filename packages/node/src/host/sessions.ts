import { GenkanError, LIMITS } from '@genkan/core';
import { sha256 } from '../attest/sha256.js';
import type { HostContext } from './context.js';

/** One connection's sessions. The extension hears of them only once their client is admitted. */
export interface Sessions {
  open(session: string, label: string, resumed?: boolean): void;
  close(session: string): void;
  closeAll(): void;
  /** Tells the extension of those that it has not heard of. */
  announce(clientId: string): void;
  /** Notes that the extension was not listening, so that `announce` tells it again. */
  forget(): void;
  /** The name of an announced session on the native wire. */
  wireName(session: string): string;
}

const tooMany = (): GenkanError =>
  new GenkanError('RATE_LIMITED', `A client can have ${LIMITS.sessionsPerClient} sessions.`, 'Close one of them.');

/**
 * @param owners - Shared by all of a host's connections. A broker that reconnects can arrive before its old connection
 * is seen to close, and that closing must not end the session that it has resumed.
 */
export function createSessions({ send }: HostContext, owners: Map<string, Sessions>): Sessions {
  const known = new Map<string, { label: string; resumed?: boolean; wireName?: string }>();
  const unannounced = new Set<string>();

  const sessions: Sessions = {
    open(session, label, resumed) {
      if (!known.has(session) && known.size >= LIMITS.sessionsPerClient) throw tooMany();
      known.set(session, { ...known.get(session), label, resumed });
      unannounced.add(session);
    },

    close(session) {
      const wireName = known.get(session)?.wireName;
      known.delete(session);
      unannounced.delete(session);
      if (!wireName || owners.get(wireName) !== sessions) return;
      owners.delete(wireName);
      send({ type: 'session_close', session: wireName });
    },

    closeAll() {
      for (const session of known.keys()) sessions.close(session);
    },

    announce(clientId) {
      for (const session of unannounced) {
        const { label = '', resumed } = known.get(session) ?? {};
        // The prefix keeps clients apart, and the digest keeps the name within its limit.
        const wireName = `${clientId}:${sha256(session).slice(0, 32)}`;
        // Should it be announced again, the extension has dropped it in between.
        known.set(session, { label, wireName, resumed: true });
        owners.set(wireName, sessions);
        send({ type: 'session_open', session: wireName, label, resumed, clientId });
      }
      unannounced.clear();
    },

    forget() {
      for (const session of known.keys()) unannounced.add(session);
    },

    wireName(session) {
      const wireName = known.get(session)?.wireName;
      if (wireName) return wireName;
      if (known.size >= LIMITS.sessionsPerClient) throw tooMany();
      throw new GenkanError(
        'INVALID_ARGUMENT',
        'The call names a session that is not open.',
        'Open the session first.',
      );
    },
  };
  return sessions;
}
