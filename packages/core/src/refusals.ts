import { GenkanError } from './errors.js';

/** Refusals that the broker, the host and the extension each give, worded once. */
export const refusals = {
  killed: (): GenkanError =>
    new GenkanError(
      'BRIDGE_KILLED',
      'The kill switch is on.',
      'Only the person can release it, in the extension or with `genkan unkill`.',
    ),
  notPinned: (): GenkanError =>
    new GenkanError(
      'HOST_NOT_PINNED',
      "The extension does not trust this computer's host key.",
      "Ask the person to run `genkan pair` and confirm the fingerprint on the extension's options page.",
    ),
  revoked: (): GenkanError =>
    new GenkanError('CLIENT_NOT_PAIRED', 'The person revoked this client.', 'Ask them to pair it again.'),
  toolDisabled: (name: string): GenkanError =>
    new GenkanError(
      'TOOL_DISABLED',
      `Policy disables ${name}.`,
      'Use another tool, or ask the person to enable it with `genkan policy set`.',
    ),
  unknownTool: (name: string): GenkanError =>
    new GenkanError(
      'INVALID_ARGUMENT',
      `There is no tool named ${JSON.stringify(name.slice(0, 80))}.`,
      'Use a name from the tool list.',
    ),
  pending: (): GenkanError =>
    new GenkanError(
      'APPROVAL_PENDING',
      'The person has not answered yet, and the prompt is still open.',
      'Repeat the same call to keep waiting.',
    ),
  cancelled: (): GenkanError =>
    new GenkanError('CANCELLED', 'The call was cancelled.', 'It may have acted already, so look before you repeat it.'),
  connectionLost: (): GenkanError =>
    new GenkanError(
      'CONNECTION_LOST',
      'The connection to the browser ended during the call.',
      'It may have acted already, so look before you repeat it.',
    ),
  timeout: (name: string, ms: number): GenkanError =>
    new GenkanError(
      'TIMEOUT',
      `${name} did not finish within ${Math.round(ms / 1000)} s.`,
      'It may have acted already, so look before you repeat it.',
    ),
};
