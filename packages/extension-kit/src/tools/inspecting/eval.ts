import { browserTool, GenkanError, LIMITS } from '@genkan/core';
import { implement } from '../../gate/tool.js';
import { cut } from '../../tabs/describe.js';
import { TAB_NEEDS } from '../needs.js';
import { formatValue, type Mask, maskWith } from './format-value.js';
import { REPLY_CHARS } from './lines.js';
import { copyValue, type Evaluation, type PageRuntime, type RemoteObject, thrownText, withRuntime } from './runtime.js';

const FUNCTION_SOURCE = /^\s*(?:async\b\s*)?(?:function\s*\(|(?:\(\s*\)|\w+)\s*=>)/;

/** The ways to read code as models write it: a function, an expression, statements, or a function's body. */
const readings = (code: string): string[] => [
  ...(FUNCTION_SOURCE.test(code) ? [`(${code.trimEnd().replace(/;$/, '')}\n)()`] : []),
  ...(code.trimStart().startsWith('{') ? [`(${code}\n)`] : []),
  `{${code}\n}`,
  `(async () => {${code}\n})()`,
];

/** Runs the code exactly once. The debugger compiles it, so the page's CSP has no say. */
async function evaluate({ cdp, top }: PageRuntime, code: string, mask: Mask): Promise<RemoteObject> {
  const run = (expression: string): Promise<Evaluation> =>
    cdp.send('Runtime.evaluate', {
      expression,
      uniqueContextId: top.uniqueId,
      replMode: true,
      awaitPromise: true,
      silent: true,
      timeout: LIMITS.callMs,
    });
  const forms = readings(code);
  // Whatever compiles throws that 0 before any of it runs.
  const trials = await Promise.all(forms.map((form) => run(`throw 0;${form}`)));
  const form = forms.find((_, index) => trials[index]?.exceptionDetails?.exception?.value === 0);

  let { result, exceptionDetails } = await run(form ?? `{${code}\n}`);
  if (!exceptionDetails && result.subtype === 'promise') {
    ({ result, exceptionDetails } = await cdp.send<Evaluation>('Runtime.awaitPromise', {
      promiseObjectId: result.objectId,
    }));
  }
  if (!exceptionDetails) return result;
  const thrown = JSON.stringify(cut(mask(thrownText(exceptionDetails)), LIMITS.quotedChars));
  throw form
    ? new GenkanError('EXECUTION_FAILED', `The code threw ${thrown}.`, 'What came before that has run.')
    : new GenkanError('INVALID_ARGUMENT', `The code does not compile: ${thrown}.`, 'Nothing has run. Correct it.');
}

export const pageEval = implement(
  browserTool('page_eval'),
  (context) =>
    withRuntime(context, async (runtime) => {
      const { kit, input } = context;
      const mask: Mask = (text, name) => (kit.policy().evalMask ? maskWith(kit.secrets())(text, name) : text);
      const value = await copyValue(runtime.cdp, await evaluate(runtime, input.code, mask));
      const text = formatValue(value, mask);
      const note = text.length > REPLY_CHARS ? `\n(cut from ${text.length} characters: return less)` : '';
      return { text: cut(text, REPLY_CHARS) + note };
    }),
  { ...TAB_NEEDS, inspect: ({ input, page }) => ({ text: input.code, binding: page.nonce }) },
);
