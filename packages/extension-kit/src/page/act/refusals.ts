import { GenkanError } from '@genkan/core';

export const NEEDS_CDP = 'That needs real input, which the person can allow by turning on cdpMode.';

export const notActionable = (message: string, hint: string): GenkanError =>
  new GenkanError('NOT_ACTIONABLE', message, hint);

export const invalidValue = (message: string, hint: string): GenkanError =>
  new GenkanError('INVALID_ARGUMENT', message, hint);

export const changedMeanwhile = (what: string): GenkanError =>
  notActionable(`${what}, so nothing was done.`, 'Take a new snapshot, then try again.');
