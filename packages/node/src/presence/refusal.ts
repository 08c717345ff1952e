import { GenkanError } from '@genkan/core';

const REASONS = {
  no_request: ['The request was answered already, was replaced, or expired', 'Start again.'],
  credential_not_enrolled: ['That passkey is not enrolled', 'Use an enrolled one.'],
  wrong_browser: ['That passkey was enrolled in another browser', "Use this browser's own."],
  invalid_assertion: ['The answer does not match the request', 'Start again.'],
  stale_counter: ["The passkey's counter did not advance, so it may be a copy", 'Run `genkan revoke` and enrol again.'],
  passkey_required: ['An enrolled passkey must approve this', 'If it is lost, forget it with `genkan revoke`.'],
  invalid_enrolment: ['The new passkey could not be verified', 'Use one that supports ES256, and start again.'],
  already_enrolled: ['That passkey is enrolled already', 'Use it as it is.'],
} as const;

/** Why presence was not proved. The reason leads the message, and so the audit log's detail. */
export function presenceRefusal(reason: keyof typeof REASONS, cause?: unknown): GenkanError {
  const [message, hint] = REASONS[reason];
  return new GenkanError('USER_DENIED', `${reason}: ${message}.`, hint, { cause });
}
