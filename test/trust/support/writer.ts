import { writeSync } from 'node:fs';
import { setImmediate } from 'node:timers/promises';
import { openTrustStore } from '@genkan/node';

const [job, home, name, count] = process.argv.slice(2);
const trust = openTrustStore({ home });
const names = Array.from({ length: Number(count) }, (_, n) => `${name}.${n}`);

if (job === 'restrict') {
  for (const tool of names) {
    await trust.restrict({ type: 'policy_restrict', patch: { disabledTools: [tool] } });
    writeSync(1, `${tool}\n`);
  }
} else if (job === 'audit') {
  const filler = 'x'.repeat(300);
  for (const kind of names) {
    trust.audit.record({ kind, client: filler, origin: filler, detail: filler });
    await setImmediate();
  }
} else {
  const { Entry } = await import('@napi-rs/keyring');
  await trust.mintKey({ store: 'os' });
  const { id, store } = await trust.checkKey();
  const isStored = () => new Entry('genkan', id, { linux: { store: 'secret-service' } }).getPassword() !== null;
  const storedBefore = isStored();
  await trust.restrict({ type: 'key_revoke' });
  console.log(JSON.stringify({ store, storedBefore, storedAfter: isStored() }));
}
