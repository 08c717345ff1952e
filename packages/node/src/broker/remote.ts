import { GenkanError } from '@genkan/core';
import { type HostFrame, refusals } from '@genkan/core/protocol';
import type { BridgeLink } from '../bridge/dial.js';

/** The browser enforces a call's deadline. The broker's own comes this much later, for a browser that has hung. */
const BACKSTOP_SLACK_MS = 5000;

export interface SessionName {
  id: string;
  label: string;
  /** Whether a call has been served that may have given it a current tab. */
  worked?: boolean;
}

export interface RemoteCall {
  session: SessionName;
  tool: string;
  args: unknown;
  signal: AbortSignal;
  onWaiting(prompt: string | null): void;
}

/** One connected browser, with the calls that are in flight to it. */
export interface Remote {
  readonly browser: BridgeLink['browser'];
  readonly ended: Promise<void>;
  call(call: RemoteCall, timeoutMs: number): Promise<unknown>;
  openSession(session: SessionName): void;
  closeSession(session: SessionName): void;
  close(): void;
}

interface Pending {
  resolve(output: unknown): void;
  reject(error: GenkanError): void;
  waiting(prompt: string | null): void;
}

export function createRemote(link: BridgeLink, onChange: () => void, patienceMs: () => number): Remote {
  const pending = new Map<number, Pending>();
  /** Each session that was announced, and whether the host can be taken to have accepted it. */
  const sessions = new Map<string, boolean>();
  let browser = link.browser;
  let farewell: GenkanError | undefined;
  let nextId = 0;

  function end(error: GenkanError): void {
    farewell ??= error;
    for (const call of pending.values()) call.reject(farewell);
    link.close();
  }

  function receive(frame: HostFrame): void {
    if (frame.type === 'result') pending.get(frame.id)?.resolve(frame.output);
    else if (frame.type === 'refusal') pending.get(frame.id)?.reject(GenkanError.from(frame.error));
    else if (frame.type === 'waiting') pending.get(frame.id)?.waiting(frame.prompt);
    else if (frame.type === 'closing') end(GenkanError.from(frame.error));
    else if (frame.type === 'browser') {
      browser = frame;
      onChange();
    } else {
      // A fault does not say which session was refused, so each is announced again before its next call.
      for (const id of sessions.keys()) sessions.set(id, false);
    }
  }

  function openSession({ id, label, worked }: SessionName): void {
    if (sessions.get(id)) return;
    sessions.set(id, true);
    link.send({ type: 'session_open', session: id, label, resumed: worked });
  }

  function call({ session, tool, args, signal, onWaiting }: RemoteCall, timeoutMs: number): Promise<unknown> {
    return new Promise((resolve, reject) => {
      if (signal.aborted) throw refusals.cancelled();
      if (farewell) throw farewell;
      const id = nextId++;
      openSession(session);
      link.send({ type: 'call', id, session: session.id, tool, args });

      let backstop: NodeJS.Timeout | undefined;
      const settling =
        <Value>(settle: (value: Value) => void) =>
        (value: Value): void => {
          pending.delete(id);
          clearTimeout(backstop);
          signal.removeEventListener('abort', cancel);
          settle(value);
        };
      const abandon = settling((error: GenkanError) => {
        link.send({ type: 'cancel', id });
        reject(error);
      });
      const cancel = (): void => abandon(refusals.cancelled());
      const allow = (ms: number): void => {
        clearTimeout(backstop);
        backstop = setTimeout(() => abandon(refusals.timeout(tool, ms)), ms + BACKSTOP_SLACK_MS);
      };

      allow(timeoutMs);
      signal.addEventListener('abort', cancel);
      pending.set(id, {
        resolve: settling(resolve),
        reject: settling(reject),
        waiting(prompt) {
          allow(prompt === null ? timeoutMs : timeoutMs + patienceMs());
          // A listener that throws is the embedder's fault, and must not end the other calls' connection.
          queueMicrotask(() => onWaiting(prompt));
        },
      });
    });
  }

  return {
    get browser() {
      return browser;
    },
    ended: link.receive(receive).then(() => end(refusals.connectionLost())),
    call,
    openSession,
    closeSession({ id }) {
      if (sessions.delete(id)) link.send({ type: 'session_close', session: id });
    },
    close: () => end(refusals.connectionLost()),
  };
}
