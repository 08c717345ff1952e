import { randomUUID } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { GenkanError, LIMITS, type ToolDefinition } from '@genkan/core';
import { renderReply } from '@genkan/core/protocol';
import type { Call, SessionState } from './calls.js';
import type { Broker, BrokerEvents, CallOptions, Session } from './types.js';

export interface SessionParts<Tool extends ToolDefinition> {
  broker: Broker<Tool>;
  definitions: ReadonlyMap<string, ToolDefinition>;
  run(call: Call): Promise<unknown>;
  onPrompt(prompt: BrokerEvents['prompt']): void;
  onClose(state: SessionState): void;
}

export function createSession<Tool extends ToolDefinition>(
  label: string,
  { broker, definitions, run, onPrompt, onClose }: SessionParts<Tool>,
): { session: Session<Tool>; state: SessionState } {
  const state: SessionState = {
    id: randomUUID(),
    label: label.slice(0, LIMITS.labelChars),
    current: undefined,
    used: new Set(),
  };
  const inFlight = new Set<() => void>();
  let closed = false;

  async function call(tool: string, args: unknown = {}, { signal, onWaiting }: CallOptions = {}): Promise<unknown> {
    if (closed) throw new GenkanError('CANCELLED', 'The session is closed.', 'Open a new one.');
    const life = new AbortController();
    // `list_browsers` listens once for each browser.
    setMaxListeners(0, life.signal);
    const cancel = (): void => life.abort();
    if (signal?.aborted) cancel();
    signal?.addEventListener('abort', cancel);
    inFlight.add(cancel);
    try {
      return await run({
        session: state,
        tool,
        args,
        signal: life.signal,
        onWaiting(kind) {
          if (kind !== null) onPrompt({ kind, tool, session: state.label });
          onWaiting?.(kind);
        },
      });
    } finally {
      inFlight.delete(cancel);
      signal?.removeEventListener('abort', cancel);
    }
  }

  async function close(): Promise<void> {
    if (closed) return;
    closed = true;
    for (const cancel of inFlight) cancel();
    onClose(state);
  }

  const session: Session<Tool> = {
    label: state.label,
    broker,
    call: call as Session<Tool>['call'],
    async dispatch(name, input, options) {
      try {
        return { content: renderReply(definitions.get(name) ?? {}, await call(name, input, options)), isError: false };
      } catch (thrown) {
        return { content: [{ type: 'text', text: String(GenkanError.wrap(thrown)) }], isError: true };
      }
    },
    close,
    [Symbol.asyncDispose]: close,
  };
  return { session, state };
}
