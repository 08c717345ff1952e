import { GenkanError, LIMITS } from '@genkan/core';
import { renderReply } from '@genkan/core/protocol';
import type { Kit } from '../kit.js';
import type { Call } from './call.js';
import { releaseError } from './egress.js';
import type { Step, Tool } from './tool.js';

interface Parts {
  tools: ReadonlyMap<string, Tool>;
  kit: Kit;
  /** The whole pipeline. */
  run(call: Call, args: unknown): Promise<unknown>;
  auditStep(call: Call, outcome: string): void;
}

/** Makes a call on behalf of another, as the same session. */
export function callStep(
  { tools, kit, run, auditStep }: Parts,
  parent: Call,
  { tool, args }: Step,
  signal: AbortSignal | undefined,
): Promise<{ output: unknown; text: string }> {
  return parent.nested(tool, signal, async (call) => {
    try {
      if (call.depth > LIMITS.stepDepth || tool === parent.tool) {
        throw new GenkanError('INVALID_ARGUMENT', `${tool} cannot run inside ${parent.tool}.`, 'Call it on its own.');
      }
      const output = await run(call, args);
      auditStep(call, 'ok');
      const content = renderReply(tools.get(tool)?.definition ?? {}, output);
      const lines = content.map((block) =>
        block.type === 'text' ? block.text : `(Call ${tool} on its own to see the image.)`,
      );
      return { output, text: lines.join('\n') };
    } catch (thrown) {
      const refusal = releaseError(thrown, kit.secrets());
      auditStep(call, refusal.code);
      throw GenkanError.from(refusal);
    }
  });
}
