import { z } from 'zod';
import {
  call,
  cancel,
  label,
  offerSchema,
  refusal,
  refusalSchema,
  result,
  sessionClose,
  sessionOpen,
  waiting,
} from './calls.js';

/** What an attached broker may send on the bridge. No control frame is among them. */
export const brokerFrameSchema = z.discriminatedUnion('type', [call, cancel, sessionOpen, sessionClose]);

/** What the host sends to an attached broker. */
export const hostFrameSchema = z.discriminatedUnion('type', [
  result,
  refusal,
  waiting,
  /** The first frame after the attach, and sent again whenever it changes. */
  z.strictObject({ type: z.literal('browser'), id: z.string(), label, tools: offerSchema }),
  /** A line that names no call was refused. The connection goes on. */
  z.strictObject({ type: z.literal('fault'), error: refusalSchema }),
  /** The host is about to close this connection, and this settles every call in flight. */
  z.strictObject({ type: z.literal('closing'), error: refusalSchema }),
]);

/** A frame from a broker to a host. */
export type BrokerFrame = z.infer<typeof brokerFrameSchema>;

/** A frame from a host to a broker. */
export type HostFrame = z.infer<typeof hostFrameSchema>;
