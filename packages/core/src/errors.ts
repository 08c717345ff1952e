/** Every code that a refusal can carry. */
export const ERROR_CODES = [
  'BRIDGE_KILLED',
  'CLIENT_NOT_PAIRED',
  'NOT_CONNECTED',
  'CONNECTION_LOST',
  'PROTOCOL_MISMATCH',
  'HOST_NOT_PINNED',
  'BROWSER_AMBIGUOUS',
  'BROWSER_NOT_FOUND',
  'TAB_NOT_FOUND',
  'TAB_OWNED',
  'SITE_NOT_ALLOWED',
  'USER_DENIED',
  'APPROVAL_PENDING',
  'TOOL_DISABLED',
  'INVALID_ARGUMENT',
  'STALE_REF',
  'NOT_ACTIONABLE',
  'DIALOG_OPEN',
  'TIMEOUT',
  'CANCELLED',
  'TOO_LARGE',
  'RATE_LIMITED',
  'EXECUTION_FAILED',
] as const;

/** A stable reason for a refusal. */
export type ErrorCode = (typeof ERROR_CODES)[number];

/** A refusal as it crosses a process boundary. */
export interface Refusal {
  code: ErrorCode;
  message: string;
  hint: string;
}

/** The one error that Genkan throws. `message` says what happened, and `hint` what to do next. */
export class GenkanError extends Error {
  override readonly name = 'GenkanError';
  readonly code: ErrorCode;
  readonly hint: string;

  constructor(code: ErrorCode, message: string, hint: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
    this.hint = hint;
  }

  /** Rebuilds an error that crossed a process boundary. */
  static from({ code, message, hint }: Refusal): GenkanError {
    return new GenkanError(code, message, hint);
  }

  /** Types whatever was thrown. An untyped failure becomes `EXECUTION_FAILED`. */
  static wrap(thrown: unknown): GenkanError {
    if (thrown instanceof GenkanError) return thrown;
    const message = thrown instanceof Error ? thrown.message : String(thrown);
    return new GenkanError('EXECUTION_FAILED', message, 'Check the current state before you try again.', {
      cause: thrown,
    });
  }

  toJSON(): Refusal {
    return { code: this.code, message: this.message, hint: this.hint };
  }

  /** `CODE: what happened. What to do next.` */
  override toString(): string {
    const stop = /[.!?]$/.test(this.message) ? '' : '.';
    return `${this.code}: ${this.message}${stop} ${this.hint}`.trimEnd();
  }
}
