// A local service that answers only the programs that the person has allowed. No browser is involved.
// Run `node service.js <folder>` on a terminal, then `node client.js <folder>`.
import { createServer } from 'node:net';
import { basename, join } from 'node:path';
import { admit, anchorFor, attestPeer, confirmOnTerminal, openTrustStore } from '@genkan/node';

const home = process.argv[2] ?? '.';
const trust = openTrustStore({ home });

/** The kernel says who the peer is, and the person says whether a stranger may stay. */
async function welcome(socket) {
  const identity = await attestPeer(socket);
  try {
    return admit(trust.read(), identity);
  } catch (error) {
    if (error.code !== 'CLIENT_NOT_PAIRED') throw error;
  }
  const anchor = anchorFor(identity);
  const change = { type: 'client_pair', name: basename(identity.program.script ?? identity.program.path), anchor };
  await trust.grant(change, await confirmOnTerminal({ trust, change }));
  return admit(trust.read(), identity);
}

// There is one terminal, so one question at a time.
let queue = Promise.resolve();
const server = createServer((socket) => {
  socket.on('error', () => socket.destroy());
  queue = queue
    .then(() => welcome(socket))
    .then(
      ({ name, grade }) => socket.end(`Hello, ${name}. You are known by your ${grade}.\n`),
      (error) => socket.end(`${error}\n`),
    );
});
server.listen(join(home, 'service.sock'), () => console.log('Listening.'));
process.once('SIGINT', () => server.close());
