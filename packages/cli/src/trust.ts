import { confirmOnTerminal, openTrustStore, type TerminalGrant, type TrustState, type TrustStore } from '@genkan/node';

/** The option of every command that reports. */
export interface ReportOptions {
  json?: boolean;
}

export const openTrust = (): TrustStore => openTrustStore({ surface: 'cli' });

/** The state, unless the record is damaged: its empty stand-in would make a false report. */
export function readIntact(trust: TrustStore): TrustState {
  const state = trust.read();
  if (state.damage) throw state.damage;
  return state;
}

/** Makes a change that adds power, once the person has confirmed it on the terminal. */
export async function grant(trust: TrustStore, change: TerminalGrant): Promise<TrustState> {
  if (change.type !== 'recover') readIntact(trust);
  return trust.grant(change, await confirmOnTerminal({ trust, change }));
}

export const ACCEPT_IN_BROWSER = 'Each browser applies this once you accept it there, in the Genkan extension.';

export const KEY_STORES = { file: 'a private file', os: "the system's credential store" } as const;
