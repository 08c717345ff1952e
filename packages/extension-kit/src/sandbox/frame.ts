import { LIMITS } from '@genkan/core';
import { encodeValue, extentOf } from '../tools/inspecting/encode-value.js';
import { HANDOVER } from './protocol.js';
import { scriptThread, type ThreadLimits } from './script-thread.js';

// The agent's code gets a thread of its own: an endless loop there blocks nothing and ends with this frame, and a worker
// has no document to navigate and no WebRTC, which a CSP would not stop.
const limits: ThreadLimits = { logLines: LIMITS.scriptLogLines, extent: extentOf(LIMITS.scriptValues) };
const source = `(${scriptThread})(${encodeValue}, ${JSON.stringify(limits)})`;
const thread = new Worker(URL.createObjectURL(new Blob([source], { type: 'text/javascript' })));
const { port1, port2 } = new MessageChannel();
thread.postMessage(null, [port1]);
parent.postMessage(HANDOVER, location.origin, [port2]);
