import { GenkanError } from '@genkan/core';
import type { BridgeConnection } from '../bridge/connection.js';
import { type BridgeListener, listenBridge } from '../bridge/listen.js';
import type { HostContext } from './context.js';

const RETRY_MS = 2000;

/** The host's socket, which exists only while there is something to serve. */
export interface Door {
  /** Opens or closes the socket. Changes apply in order, and the promise settles once this one has. */
  set(open: boolean): Promise<void>;
  /** Why the socket could not be opened. It is tried again by itself. */
  failure(): GenkanError | undefined;
}

export function createDoor(context: HostContext, onConnection: (connection: BridgeConnection) => void): Door {
  const { trust, extensionId, audit } = context;
  let wanted = false;
  let listener: BridgeListener | undefined;
  let failure: GenkanError | undefined;
  let retry: NodeJS.Timeout | undefined;
  let settled = Promise.resolve();

  const onRefusal = ({ code, message }: GenkanError): void =>
    audit({ kind: 'peer_refused', outcome: code, detail: message });

  async function apply(): Promise<void> {
    clearTimeout(retry);
    try {
      if (wanted) {
        listener ??= await listenBridge({ home: trust.home, extensionId, onConnection, onRefusal });
      } else {
        const closing = listener;
        listener = undefined;
        await closing?.close();
      }
      failure = undefined;
    } catch (thrown) {
      const error = GenkanError.wrap(thrown);
      if (error.message !== failure?.message) audit({ kind: 'listen', outcome: error.code, detail: error.message });
      failure = error;
      retry = setTimeout(() => void set(wanted), RETRY_MS).unref();
    }
  }

  function set(open: boolean): Promise<void> {
    wanted = open;
    settled = settled.then(apply);
    return settled;
  }

  return { set, failure: () => failure };
}
