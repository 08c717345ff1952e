import type { ToolDefinition } from '@genkan/core';
import type { Session, ToolReply } from '../broker/types.js';

/** Often enough for a client that restarts a timeout of a few seconds on each notification. */
const PROGRESS_MS = 2000;

type Progress = {
  method: 'notifications/progress';
  params: { progressToken: string | number; progress: number; message: string };
};

/** What either line of the MCP SDK knows about a request. */
export interface McpRequest {
  signal: AbortSignal;
  _meta?: { progressToken?: string | number };
  notify(notification: Progress): Promise<void>;
}

/** Dispatches a call, and reports progress for as long as it waits for the person. */
export async function dispatchWithProgress<Tool extends ToolDefinition>(
  session: Session<Tool>,
  name: string,
  input: unknown,
  request: McpRequest,
): Promise<ToolReply> {
  const progressToken = request._meta?.progressToken;
  let timer: NodeJS.Timeout | undefined;
  let progress = 0;

  function onWaiting(prompt: string | null): void {
    clearInterval(timer);
    if (prompt === null || progressToken === undefined) return;
    const report = (): void => {
      const params = { progressToken, progress: ++progress, message: `Waiting for the person (${prompt} prompt)` };
      // A client that has gone needs no progress.
      request.notify({ method: 'notifications/progress', params }).catch(() => {});
    };
    report();
    timer = setInterval(report, PROGRESS_MS);
  }

  try {
    return await session.dispatch(name, input, { signal: request.signal, onWaiting });
  } finally {
    clearInterval(timer);
  }
}
