import { GenkanError, LIMITS } from '@genkan/core';
import { join } from '../bridge/lines.js';

const HEADER_BYTES = 4;

/**
 * A native messaging frame: a 32-bit length, then JSON. Every platform that Chrome runs on is little-endian.
 * @throws `TOO_LARGE` for a frame that would make Chrome close the port.
 */
export function encodeFrame(value: object): Buffer {
  const json = JSON.stringify(value);
  const length = Buffer.byteLength(json);
  if (length > LIMITS.frameToBrowserBytes) {
    const message = `A message of ${length} bytes is more than the browser's limit of ${LIMITS.frameToBrowserBytes}.`;
    throw new GenkanError('TOO_LARGE', message, 'Split it into parts.');
  }
  const frame = Buffer.allocUnsafe(HEADER_BYTES + length);
  frame.writeUInt32LE(length);
  frame.write(json, HEADER_BYTES);
  return frame;
}

/**
 * Makes a function that takes the next chunk of a stream, and yields the text of each frame that it completes. It throws
 * `TOO_LARGE` on seeing too large a length, after which the stream has no meaning.
 */
export function createFrameDecoder(): (chunk: Buffer) => Generator<string> {
  let chunks: Buffer[] = [];
  let buffered = 0;
  let needed = HEADER_BYTES;

  return function* decode(chunk) {
    chunks.push(chunk);
    buffered += chunk.length;
    if (buffered < needed) return;
    let bytes = join(chunks);
    needed = HEADER_BYTES;
    while (bytes.length >= HEADER_BYTES) {
      const length = bytes.readUInt32LE();
      if (length > LIMITS.frameFromBrowserBytes) {
        throw new GenkanError('TOO_LARGE', `A frame claims ${length} bytes.`, 'Only a browser should start the host.');
      }
      if (bytes.length < HEADER_BYTES + length) {
        needed = HEADER_BYTES + length;
        break;
      }
      yield bytes.toString('utf8', HEADER_BYTES, HEADER_BYTES + length);
      bytes = bytes.subarray(HEADER_BYTES + length);
    }
    // Even an empty view would keep a large frame's memory.
    chunks = bytes.length > 0 ? [bytes] : [];
    buffered = bytes.length;
  };
}
