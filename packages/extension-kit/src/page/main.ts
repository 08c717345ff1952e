import { createActMethods } from './act/index.js';
import { Connection } from './connection.js';
import { createEngine } from './engine.js';
import { createReadMethods } from './methods.js';
import { createRunMethods } from './runs.js';

/** This is the extension's isolated world, so the page can neither see nor set it. */
const STARTED = Symbol.for('genkan.engine');
const world = globalThis as { [STARTED]?: Connection };

function start(): Connection {
  const connection = new Connection();
  const engine = createEngine(connection);
  connection.serve({ ...createActMethods(engine), ...createReadMethods(engine), ...createRunMethods(connection) });
  return connection;
}

// The worker injects this file whenever it has no port to the document. An engine that is already here keeps its refs.
world[STARTED] ??= start();
world[STARTED].open();
