import { WAKE_PORT } from '../gate/screens.js';
import { serveSandboxes } from '../sandbox/relay.js';

// A stopped worker restarts only on an event, and a broker cannot raise one. Connecting a port does.
function holdWorker(): void {
  chrome.runtime.connect({ name: WAKE_PORT }).onDisconnect.addListener(() => {
    // With no worker to connect to, as during an update, the port closes at once with an error.
    setTimeout(holdWorker, chrome.runtime.lastError ? 1000 : 50);
  });
}

holdWorker();
serveSandboxes();
