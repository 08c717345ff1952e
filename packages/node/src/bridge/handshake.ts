import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';
import { GenkanError, LIMITS } from '@genkan/core';
import { hostFrameSchema, PROTOCOL_VERSION } from '@genkan/core/protocol';
import { z } from 'zod';
import { sha256Hex as hex256, identitySchema } from '../attest/identity.js';
import type { Channel } from './channel.js';
import { parseJson } from './lines.js';

const challengeSchema = z.strictObject({ type: z.literal('challenge'), protocol: z.int(), nonce: hex256 });
const responseSchema = z.strictObject({ type: z.literal('response'), protocol: z.int(), nonce: hex256, mac: hex256 });
const proofSchema = z.strictObject({ type: z.literal('proof'), mac: hex256 });
const attachSchema = z.strictObject({
  type: z.literal('attach'),
  name: z.string().max(LIMITS.labelChars),
  /** The program that the broker works for, if that is not itself. */
  client: identitySchema.omit({ tokenHash: true }).optional(),
  token: z.string().optional(),
});

export type Attach = Omit<z.infer<typeof attachSchema>, 'type'>;

type Transcript = readonly [role: 'host' | 'broker', hostNonce: string, brokerNonce: string];

export const randomHex = (): string => randomBytes(32).toString('hex');

/** The role is covered, so that neither side's answer can be reflected as the other's. */
export const macOf = (secret: string, transcript: Transcript): string =>
  createHmac('sha256', secret)
    .update(JSON.stringify(['genkan-bridge', PROTOCOL_VERSION, ...transcript]))
    .digest('hex');

export const handshakeFailed = (why: string): GenkanError =>
  new GenkanError('NOT_CONNECTED', `The bridge's handshake failed: ${why}.`, 'Run `genkan doctor`.');

function checkMac(mac: string, secret: string, transcript: Transcript): void {
  if (!timingSafeEqual(Buffer.from(mac, 'hex'), Buffer.from(macOf(secret, transcript), 'hex'))) {
    throw handshakeFailed(`the ${transcript[0]} did not prove that it knows the secret`);
  }
}

export async function expectFrame<Frame>(
  channel: Channel,
  name: string,
  schema: z.ZodType<Frame>,
  maxBytes: number = LIMITS.handshakeLineBytes,
): Promise<Frame> {
  const line = await channel.read(maxBytes, true);
  if (!line) throw handshakeFailed(`the connection ended before the ${name} frame`);
  const value = 'text' in line ? parseJson(line.text) : undefined;
  // The version comes first, as another version's frames may have another shape.
  const protocol = z.object({ protocol: z.int() }).safeParse(value).data?.protocol ?? PROTOCOL_VERSION;
  if (protocol !== PROTOCOL_VERSION) {
    throw new GenkanError(
      'PROTOCOL_MISMATCH',
      `One end of the bridge speaks version ${protocol}, and the other version ${PROTOCOL_VERSION}.`,
      'Update Genkan in the agent, run `genkan setup` again, and restart the browser.',
    );
  }
  const frame = schema.safeParse(value);
  if (frame.success) return frame.data;
  const other = hostFrameSchema.safeParse(value).data;
  // Only a host may give the reason for a refusal.
  if (other?.type === 'closing' && name !== 'response' && name !== 'attach') throw GenkanError.from(other.error);
  throw handshakeFailed(`the ${name} frame was expected, and something else came`);
}

/** The host's half, once it has attested the peer. */
export async function greetBroker(channel: Channel, secret: string): Promise<Attach> {
  const nonce = randomHex();
  channel.write(JSON.stringify({ type: 'challenge', protocol: PROTOCOL_VERSION, nonce }));
  const response = await expectFrame(channel, 'response', responseSchema);
  checkMac(response.mac, secret, ['broker', nonce, response.nonce]);
  channel.write(JSON.stringify({ type: 'proof', mac: macOf(secret, ['host', nonce, response.nonce]) }));
  return expectFrame(channel, 'attach', attachSchema);
}

/** The broker's half, once it has attested the peer. The token leaves only after the host has proved itself. */
export async function greetHost(channel: Channel, secret: string, attach: Attach): Promise<void> {
  const challenge = await expectFrame(channel, 'challenge', challengeSchema);
  const nonce = randomHex();
  const mac = macOf(secret, ['broker', challenge.nonce, nonce]);
  channel.write(JSON.stringify({ type: 'response', protocol: PROTOCOL_VERSION, nonce, mac }));
  checkMac((await expectFrame(channel, 'proof', proofSchema)).mac, secret, ['host', challenge.nonce, nonce]);
  channel.write(JSON.stringify({ type: 'attach', ...attach }));
}

/** Runs one side of a handshake within its deadline, and closes the channel if it fails. */
export async function withinDeadline<Result>(channel: Channel, handshake: () => Promise<Result>): Promise<Result> {
  let late: GenkanError | undefined;
  const timer = setTimeout(() => {
    late = handshakeFailed(`it took more than ${LIMITS.handshakeMs / 1000} s`);
    channel.close(late);
  }, LIMITS.handshakeMs);
  try {
    return await handshake();
  } catch (thrown) {
    const error = late ?? GenkanError.wrap(thrown);
    channel.close(error);
    throw error;
  } finally {
    clearTimeout(timer);
  }
}
