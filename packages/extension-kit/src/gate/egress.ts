import {
  GenkanError,
  imageSchema,
  LIMITS,
  maskText,
  maskValue,
  type Policy,
  type Refusal,
  type ToolDefinition,
} from '@genkan/core';

/** Checks a tool's output against its definition and masks it. Nothing leaves the extension by another way. */
export function releaseOutput(tool: ToolDefinition, raw: unknown, policy: Policy, secrets: readonly string[]): unknown {
  const parsed = tool.output.safeParse(raw);
  if (!parsed.success) {
    const where = parsed.error.issues[0]?.path.join('.') || 'the top';
    throw new GenkanError(
      'EXECUTION_FAILED',
      `${tool.name} ran, but its output does not fit its definition at ${where}.`,
      "Tell the extension's author.",
    );
  }
  const output = parsed.data;
  if (tool.name === 'page_eval' && !policy.evalMask) return output;
  if (!declaresImage(tool)) return maskValue(output, secrets);
  const { image, ...rest } = output as { image: unknown };
  return { image, ...maskValue(rest, secrets) };
}

/** Base64 can look like a token by chance, and masking that would only break the picture. */
function declaresImage({ output }: ToolDefinition): boolean {
  return (output as { shape?: { image?: unknown } }).shape?.image === imageSchema;
}

/** Types and masks whatever a call threw. */
export function releaseError(thrown: unknown, secrets: readonly string[]): Refusal {
  const { code, message, hint } = GenkanError.wrap(thrown);
  // Masked before it is cut, or half a secret would no longer be recognised.
  return { code, message: maskText(message, secrets).slice(0, LIMITS.refusalChars), hint: maskText(hint, secrets) };
}
