import { describeClient, listPairings } from '@genkan/node/admin';
import { say, sayJson, sayTable } from '../terminal/output.js';
import { pickByName } from '../terminal/pick.js';
import { parseCount } from '../terminal/values.js';
import { grant, openTrust, type ReportOptions, readIntact } from '../trust.js';

export function listClients({ json }: ReportOptions): void {
  const trust = openTrust();
  const { clients } = readIntact(trust);
  if (json) {
    sayJson(clients.map(({ id, name, grade, program, pairedAt }) => ({ id, name, grade, program, pairedAt })));
    return;
  }
  const rows = clients.map(({ name, grade, pairedAt, program }) => [name, grade, pairedAt.slice(0, 10), program]);
  if (rows.length) sayTable([['NAME', 'GRADE', 'PAIRED', 'PROGRAM'], ...rows]);
  else say("No client is paired. An agent's first call asks you in the browser.");
  for (const { code, name, anchor } of listPairings(trust.home)) {
    say(
      `Waiting: ${JSON.stringify(name)} (${describeClient(anchor, name).program}). Run \`genkan pair-client ${code}\`.`,
    );
  }
}

export async function revokeClient(typed = ''): Promise<void> {
  const trust = openTrust();
  const { id, name } = pickByName(readIntact(trust).clients, (client) => client.name, typed, 'paired client');
  await trust.restrict({ type: 'client_revoke', id });
  say(`Revoked ${JSON.stringify(name)}.`);
}

export async function clientCap(count: string | undefined, { json }: ReportOptions): Promise<void> {
  const trust = openTrust();
  const { maxClients } =
    count === undefined ? readIntact(trust) : await grant(trust, { type: 'client_cap', max: parseCount(count) });
  if (json) sayJson({ maxClients });
  else say(`A browser serves up to ${maxClients} clients at once.`);
}
