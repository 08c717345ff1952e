// An embedder that makes the calls which its parent sends. Once the parent lets go, only a leak can keep it running.
import { createBroker } from '@genkan/node';

const broker = await createBroker();
const session = broker.session();
process.on('message', async ({ tool, args }) => {
  const { content, isError } = await session.dispatch(tool, args);
  if (process.connected) process.send({ text: content.map(({ text }) => text).join('\n'), isError });
});
process.on('disconnect', () => broker.close());
process.send('ready');
